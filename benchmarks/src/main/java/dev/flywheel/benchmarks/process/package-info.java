/** Starts, watches and stops the servers that the benchmarks measure, each a process of its own. */
package dev.flywheel.benchmarks.process;
