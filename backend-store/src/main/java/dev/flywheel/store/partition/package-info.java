/**
 * A table's partitions, which are ranges of key hashes. Each has a write lock, a size, a measured
 * load and a throughput limit.
 */
package dev.flywheel.store.partition;
