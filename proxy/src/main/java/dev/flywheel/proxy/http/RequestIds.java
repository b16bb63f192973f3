package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Reply;
import io.netty.util.AsciiString;
import java.util.concurrent.ThreadLocalRandom;

/** The values of {@code x-amzn-RequestId}. */
final class RequestIds {
  static final int MAX_LENGTH = 128;
  private static final int RANDOM_LENGTH = 24;
  private static final byte[] DIGITS =
      AsciiString.of("0123456789ABCDEFGHIJKLMNOPQRSTUV").toByteArray();

  private RequestIds() {}

  /**
   * Writes the upstream's id if it is short and printable, and otherwise a random one.
   *
   * @return where it ends
   */
  static int write(Reply reply, byte[] out, int start) {
    String id = reply.requestId();
    boolean usable = !id.isEmpty() && id.length() <= MAX_LENGTH;
    for (int i = 0; usable && i < id.length(); i++) {
      usable = id.charAt(i) > ' ' && id.charAt(i) <= '~';
      out[start + i] = (byte) id.charAt(i);
    }
    return usable ? start + id.length() : writeRandom(out, start);
  }

  private static int writeRandom(byte[] out, int start) {
    long first = ThreadLocalRandom.current().nextLong();
    long second = ThreadLocalRandom.current().nextLong();
    for (int i = 0; i < RANDOM_LENGTH; i += 2, first >>>= 5, second >>>= 5) {
      out[start + i] = DIGITS[(int) first & 31];
      out[start + i + 1] = DIGITS[(int) second & 31];
    }
    return start + RANDOM_LENGTH;
  }
}
