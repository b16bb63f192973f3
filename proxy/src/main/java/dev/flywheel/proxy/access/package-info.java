/**
 * Who may send which requests. With access keys, {@link dev.flywheel.proxy.access.KeyGate} verifies
 * each request's signature and applies its key's rights. Without them, {@link
 * dev.flywheel.proxy.access.LocalGate} admits this machine's programs, but no web page.
 */
package dev.flywheel.proxy.access;
