/**
 * The rows in which a write is noted for history, for replicas and for Kinesis. All are part of the
 * format.
 */
package dev.flywheel.store.log;
