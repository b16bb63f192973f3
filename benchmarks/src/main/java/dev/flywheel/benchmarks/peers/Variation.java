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

  /** Writes a number's last digits over those that stand before the end given. */
  static void writeDigits(ByteBuffer request, int end, int digits, long number) {
    long rest = number;
    for (int at = end - 1; at >= end - digits; at--, rest /= 10) {
      request.put(at, (byte) ('0' + rest % 10));
    }
  }
}
