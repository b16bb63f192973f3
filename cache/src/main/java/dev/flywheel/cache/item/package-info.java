/**
 * Entries: answers that are kept whole, under an exact key. Most are items. The rest are pages that
 * cannot be kept as ranges, such as those of a scan.
 */
package dev.flywheel.cache.item;
