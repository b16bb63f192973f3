package dev.flywheel.tools.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyReaderTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 7, 100_000})
  void readsRepliesHoweverTheyAreCut(int bytesPerRead) throws IOException {
    String large = "x".repeat(70_000);
    ReplyReader reader =
        reader(
            "HTTP/1.1 200 OK\r\ncache-status: flywheel; hit\r\nContent-Length: 70000\r\n\r\n"
                + large
                + "HTTP/1.1 400 Bad Request\r\nCache-Status: flywheel; fwd=miss\r\n"
                + "Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
                + "2\r\nab\r\na\r\n0123456789\r\n0\r\n\r\n",
            bytesPerRead);

    Reply first = reader.read();
    assertThat(first.outcome()).isEqualTo(CacheOutcome.HIT);
    assertThat(first.body()).asString(UTF_8).isEqualTo(large);
    assertThat(reader.closing()).isFalse();

    Reply second = reader.read();
    assertThat(second.status()).isEqualTo(400);
    assertThat(second.outcome()).isEqualTo(CacheOutcome.MISS);
    assertThat(second.body()).asString(UTF_8).isEqualTo("ab0123456789");
    assertThat(reader.closing()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-ERR unknown command\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nab",
        "HTTP/1.1 200 OK\r\nContent-Length: many\r\n\r\n"
      })
  void failsOnABrokenReply(String wire) {
    assertThatIOException().isThrownBy(() -> reader(wire, 100).read());
  }

  private static ReplyReader reader(String wire, int bytesPerRead) {
    return new ReplyReader(
        new FilterInputStream(new ByteArrayInputStream(wire.getBytes(UTF_8))) {
          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            return super.read(bytes, offset, Math.min(length, bytesPerRead));
          }
        });
  }
}
