/**
 * The read path. {@link dev.flywheel.cache.read.ReadPath} takes every eventually consistent read
 * through the same phases, and each kind of {@code Read} says how to look itself up and how to
 * fill.
 */
package dev.flywheel.cache.read;
