/**
 * Kinesis streaming destinations. Their changes wait in a queue of their own, so a table needs no
 * stream.
 */
package dev.flywheel.store.kinesis;
