/** A change to one item, in the one form that every part of the cache is told of it. */
package dev.flywheel.cache.change;
