/**
 * Counts the capacity units and the memory that a request uses, and throttles it where capacity is
 * enforced.
 */
package dev.flywheel.store.capacity;
