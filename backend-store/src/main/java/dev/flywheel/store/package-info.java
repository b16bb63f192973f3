/**
 * The bundled store: DynamoDB's API on RocksDB, for one machine. {@link dev.flywheel.store.Store}
 * is the way in. It hands each request to the package for its operation, and runs the background
 * work: splits, backfills, expiry and the trimming of streams.
 */
package dev.flywheel.store;
