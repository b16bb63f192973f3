/**
 * Fills: the cache's own reads of the backend. They ask for whole items and rows, strongly
 * consistently wherever that is allowed, since an eventual read just after a write could bring back
 * the old item and keep it for minutes.
 */
package dev.flywheel.cache.fill;
