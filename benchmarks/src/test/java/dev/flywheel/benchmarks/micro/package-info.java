/** JMH benchmarks of single steps of a request, which {@code benchmarks/jmh} runs. */
package dev.flywheel.benchmarks.micro;
