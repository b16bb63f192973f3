package dev.flywheel.benchmarks.peers;

import java.nio.ByteBuffer;

/**
 * Makes each request one that was never sent before, by writing a rising number over the last
 * digits of its body.
 */
final class SerialNumber implements Variation {
  /** The number that a request must end in, as its last attribute value. */
  static final long PLACEHOLDER = -1_000_000_000_000L;

  private static final int DIGITS = 12;
  private static final String AFTER_DIGITS = "\"}}}";

  private long last;

  @Override
  public void apply(ByteBuffer request) {
    Variation.writeDigits(request, request.limit() - AFTER_DIGITS.length(), DIGITS, ++last);
  }
}
