/**
 * What the cache finds out about itself: the hottest keys, why reads miss, and whether its hits are
 * right.
 */
package dev.flywheel.cache.observe;
