/** {@code benchmarks/soak}: a long run of mixed traffic that fails on an error or a leak. */
package dev.flywheel.benchmarks.soak;
