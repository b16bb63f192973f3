/**
 * Translates DAX's calls into DynamoDB's requests, and their replies back. It does no I/O. {@link
 * dev.flywheel.proxy.dax.codec.DaxCall} is the way in.
 */
package dev.flywheel.proxy.dax.codec;
