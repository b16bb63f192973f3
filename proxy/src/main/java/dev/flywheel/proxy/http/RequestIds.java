package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Reply;
import io.netty.util.AsciiString;
import java.util.concurrent.ThreadLocalRandom;

/** The values of {@code x-amzn-RequestId}. */
final class RequestIds {
  private static final int MAX_LENGTH = 128;
  private static final int RANDOM_LENGTH = 24;
  private static final byte[] DIGITS =
      AsciiString.of("0123456789ABCDEFGHIJKLMNOPQRSTUV").toByteArray();

  private RequestIds() {}

  /** The upstream's id if it is short and printable, and otherwise a random one. */
  static AsciiString of(Reply reply) {
    String id = reply.requestId();
    boolean usable =
        !id.isEmpty() && id.length() <= MAX_LENGTH && id.chars().allMatch(c -> c > ' ' && c <= '~');
    return usable ? new AsciiString(id) : random();
  }

  private static AsciiString random() {
    byte[] id = new byte[RANDOM_LENGTH];
    long first = ThreadLocalRandom.current().nextLong();
    long second = ThreadLocalRandom.current().nextLong();
    for (int i = 0; i < id.length; i += 2, first >>>= 5, second >>>= 5) {
      id[i] = DIGITS[(int) first & 31];
      id[i + 1] = DIGITS[(int) second & 31];
    }
    return new AsciiString(id, false);
  }
}
