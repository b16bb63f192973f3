/**
 * Bounds the memory of the requests and replies under way: a shared budget, and estimates of what
 * data takes on the heap.
 */
package dev.flywheel.protocol.memory;
