/**
 * Replies as a cache needs them. Items stay JSON bytes, with the offsets of their attributes, so
 * that a projection, a page or a batch is a concatenation.
 */
package dev.flywheel.protocol.result;
