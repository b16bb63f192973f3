/**
 * Fills: the cache's own reads of the backend, for whole items and rows. A fill is eventually
 * consistent, and so costs what the client's read would, unless its scope has changed in the last
 * minute. Then a replica could bring back the old item, so the fill is strongly consistent.
 */
package dev.flywheel.cache.fill;
