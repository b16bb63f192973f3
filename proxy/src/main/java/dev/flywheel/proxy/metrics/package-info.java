/** The counts and latencies of requests, cache, upstream and store, in Prometheus's format. */
package dev.flywheel.proxy.metrics;
