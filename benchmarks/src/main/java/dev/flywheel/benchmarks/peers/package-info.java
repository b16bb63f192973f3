/**
 * {@code benchmarks/compare}: Flywheel beside nginx, Redis, uncached servers and another build of
 * itself. Every result is a ratio within one run.
 */
package dev.flywheel.benchmarks.peers;
