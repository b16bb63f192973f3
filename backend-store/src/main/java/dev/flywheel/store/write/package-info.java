/**
 * Changes items. A write locks its partitions, checks its condition, and stores the item with its
 * index entries and its stream record in one atomic batch.
 */
package dev.flywheel.store.write;
