/**
 * RocksDB and the data folder: the layout of keys, the stored form of items, atomic batches and
 * shared syncs. It knows nothing of tables.
 */
package dev.flywheel.store.disk;
