/**
 * The rows that are derived from items: entries of secondary indexes, the queue of expiry times,
 * and the backfill that adds both for older items.
 */
package dev.flywheel.store.index;
