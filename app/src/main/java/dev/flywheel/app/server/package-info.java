/** {@code serve} and {@code store}: their options, and the wiring of ports, cache and backend. */
package dev.flywheel.app.server;
