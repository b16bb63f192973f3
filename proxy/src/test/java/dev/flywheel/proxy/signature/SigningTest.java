package dev.flywheel.proxy.signature;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.proxy.http.Head;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.util.AsciiString;
import java.util.List;
import org.junit.jupiter.api.Test;

class SigningTest {
  private static final AsciiString DATE = AsciiString.of("20260101T000000Z");
  private static final byte[] BODY = {'{', '}'};

  private final Head head = Head.of("/", new DefaultHttpHeaders().add("host", "localhost"));
  private final Signing signing =
      new Signing(
          "secret",
          new Authorization("id", "20260101", "us-east-1", "dynamodb", List.of("host"), ""));

  @Test
  void everyDigitOfASignatureCounts() {
    String right = signing.sign(head, DATE, BODY);
    assertThat(right).matches("[0-9a-f]{64}");
    assertThat(matches(right)).isTrue();

    for (int at = 0; at < right.length(); at++) {
      char other = right.charAt(at) == '0' ? '1' : '0';
      assertThat(matches(right.substring(0, at) + other + right.substring(at + 1))).isFalse();
      assertThat(matches(right.substring(0, at))).isFalse();
    }
    assertThat(matches(right + "0")).isFalse();
  }

  private boolean matches(String signature) {
    return signing.matches(AsciiString.of(signature), head, DATE, BODY);
  }
}
