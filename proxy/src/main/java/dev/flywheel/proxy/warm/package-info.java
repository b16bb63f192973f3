/** Warm starts: a file of the reads that are hot, and fetching them again when the proxy starts. */
@NullMarked
package dev.flywheel.proxy.warm;

import org.jspecify.annotations.NullMarked;
