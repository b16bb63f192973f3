/** Measures the bundled store: synced writes, and whether it slows as a table grows. */
package dev.flywheel.benchmarks.store;
