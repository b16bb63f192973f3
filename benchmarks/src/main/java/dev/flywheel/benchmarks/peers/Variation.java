package dev.flywheel.benchmarks.peers;

import java.nio.ByteBuffer;

/**
 * Changes each request just before it is sent. Its length stays, and nobody verifies its signature.
 */
@FunctionalInterface
interface Variation {
  Variation NONE = request -> {};

  /** The request ends at the buffer's limit. */
  void apply(ByteBuffer request);
}
