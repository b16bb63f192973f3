package dev.flywheel.benchmarks.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class FramingTest {
  @Test
  void aReplyIsCompleteWithItsLastByteAndNoSooner() throws IOException {
    assertEndsAtLastByte(
        Framing.HTTP, "HTTP/1.1 200 OK\r\nContent-Length: 12\r\nA: b\r\n\r\n0123\r\n\r\n4567");
    assertEndsAtLastByte(Framing.REDIS, "$12\r\n0123\r\n\r\n4567\r\n");
  }

  @Test
  void errorsMissesAndShortRepliesFail() {
    assertFails(Framing.HTTP, "HTTP/1.1 400 Bad Request\r\ncontent-length: 12\r\n\r\n");
    assertFails(Framing.HTTP, "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}");
    assertFails(Framing.REDIS, "$-1\r\n");
    assertFails(Framing.REDIS, "-ERR unknown command\r\n");
  }

  private static void assertEndsAtLastByte(Framing framing, String reply) throws IOException {
    for (int length = 0; length <= reply.length(); length++) {
      assertThat(framing.isComplete(received(reply.substring(0, length)), 12))
          .isEqualTo(length == reply.length());
    }
  }

  private static void assertFails(Framing framing, String reply) {
    assertThatIOException().isThrownBy(() -> framing.isComplete(received(reply), 12));
  }

  private static ByteBuffer received(String text) {
    return ByteBuffer.allocate(256).put(text.getBytes(US_ASCII));
  }
}
