/**
 * Timed loads: requests at a fixed rate or as fast as they go, for the latencies of {@code flywheel
 * bench} and for {@code flywheel demo}.
 */
package dev.flywheel.tools.load;
