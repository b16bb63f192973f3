package dev.flywheel.proxy.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainRequestTest {
  private static final String REQUEST =
      "POST / HTTP/1.1\r\nHost: localhost:8000\r\nX-Amz-Target: DynamoDB_20120810.GetItem\r\n"
          + "Connection: Keep-Alive\r\nEmpty:\r\nContent-Length: 12\r\n\r\n{\"Key\":\"\r\n\"}";
  private static final List<String> INSERTIONS =
      List.of(
          "\r",
          "\n",
          "\r\n",
          " ",
          "\t",
          ":",
          "0",
          "+",
          "\0",
          "\u007f",
          "é",
          "host: x\r\n",
          "content-length: 1\r\n",
          "Transfer-Encoding: chunked\r\n",
          "Connection: close\r\n");

  private final PlainRequest plain = new PlainRequest();

  private static ByteBuf bytes(String text) {
    return Unpooled.wrappedBuffer(text.getBytes(ISO_8859_1));
  }

  /** The body, if the input starts with a plain request that has all arrived. */
  private byte[] read(ByteBuf in) {
    int length = plain.measure(in);
    return length >= 0 && length <= in.readableBytes() ? plain.take(in) : null;
  }

  @Test
  void aHeadIsMeasuredBeforeItsBodyArrives() {
    ByteBuf head = bytes(REQUEST.substring(0, REQUEST.length() - 12));

    assertThat(plain.measure(head)).isEqualTo(REQUEST.length());
    assertThat(head.readerIndex()).isZero();
  }

  @Test
  void itTakesOneRequestAndLeavesTheNext() {
    ByteBuf in = bytes(REQUEST + "POST");

    assertThat(read(in)).hasSize(12);
    assertThat((CharSequence) plain.get(Headers.TARGET)).hasToString("DynamoDB_20120810.GetItem");
    assertThat(in.toString(ISO_8859_1)).isEqualTo("POST");
  }

  @Test
  void noPartOfARequestIsTakenForAWholeOne() {
    read(bytes(REQUEST)); // Its bytes stay in the buffer, and must not complete the next.
    for (int length = REQUEST.length() - 1; length >= 0; length--) {
      assertThat(read(bytes(REQUEST.substring(0, length)))).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Expect: 100-continue", "Content-Encoding: gzip", "Upgrade: h2c"})
  void whatAsksForMoreIsLeftToNetty(String header) {
    assertThat(read(bytes(REQUEST.replace("Empty:", header)))).isNull();
  }

  @Test
  void whateverItTakesNettyWouldReadTheSame() {
    SplittableRandom random = new SplittableRandom(1);
    int taken = 0;
    for (int round = 0; round < 20_000; round++) {
      StringBuilder text = new StringBuilder(REQUEST).append(REQUEST);
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        int at = random.nextInt(REQUEST.length());
        text.replace(at, at + random.nextInt(2), INSERTIONS.get(random.nextInt(INSERTIONS.size())));
      }
      ByteBuf in = bytes(text.toString());
      byte[] body = read(in);
      if (body == null) {
        assertThat(in.readerIndex()).isZero();
      } else {
        taken++;
        assertNettyAgrees(text.substring(0, in.readerIndex()), body);
      }
    }
    assertThat(taken).isBetween(1000, 19_000);
  }

  @Test
  void aLayoutThatWasSeenBeforeTakesNothingThatAFirstReadingWouldNot() {
    int sameLength = 0;
    for (int at = 0; at < REQUEST.length(); at++) {
      for (char other = 0; other < 256; other++) {
        String text = REQUEST.substring(0, at) + other + REQUEST.substring(at + 1);
        PlainRequest first = new PlainRequest();
        assertThat(plain.measure(bytes(REQUEST))).isEqualTo(REQUEST.length());

        int length = plain.measure(bytes(text));

        assertThat(length).as(text).isEqualTo(first.measure(bytes(text)));
        if (length > 0) {
          sameLength++;
          assertThat((Object) plain.get(Headers.TARGET))
              .as(text)
              .isEqualTo(first.get(Headers.TARGET));
        }
      }
    }
    assertThat(sameLength).isGreaterThan(5000);
  }

  private void assertNettyAgrees(String text, byte[] body) {
    EmbeddedChannel netty = new EmbeddedChannel(new GeneralDecoder(null));
    netty.writeInbound(bytes(text));
    HttpRequest request = netty.readInbound();
    LastHttpContent content = netty.readInbound();

    assertThat(request.decoderResult().isSuccess()).as(text).isTrue();
    assertThat(HttpUtil.isKeepAlive(request)).as(text).isTrue();
    assertThat(ByteBufUtil.getBytes(content.content())).as(text).isEqualTo(body);
    request
        .headers()
        .forEach(
            header ->
                assertThat(
                        (CharSequence)
                            plain.get(AsciiString.of(header.getKey().toLowerCase(Locale.ROOT))))
                    .as(text)
                    .hasToString(header.getValue()));
    content.release();
    assertThat(netty.finishAndReleaseAll()).as(text).isFalse();
  }
}
