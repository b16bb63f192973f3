package dev.flywheel.proxy.http;

import static dev.flywheel.proxy.http.Client.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.Reply;
import dev.flywheel.proxy.http.Client.Response;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeadersTest {
  @AutoClose private static final TestServer SERVER = new TestServer();

  @Test
  void staleIfErrorIsNoBoundOnAge() {
    HttpHeaders headers =
        new DefaultHttpHeaders().add("Cache-Control", "Stale-If-Error=90, stale-if-error=\"60\"");

    assertThat(CacheControlHeader.of(Head.of("/", headers)))
        .isEqualTo(new CacheControl(CacheControl.ANY_AGE, false, 60_000_000_000L));
  }

  @ParameterizedTest
  @CsvSource({
    "no-store, 0, true",
    "'max-age=5, No-Store', 0, true",
    "no-cache, 0, false",
    "'max-age=7, max-age=2', 2000000000, false",
    "max-age=soon, 0, false",
    "no-transform, 9223372036854775807, false"
  })
  void cacheControlReachesTheBackend(String header, long maxAge, boolean noStore) throws Exception {
    try (Client client = SERVER.connect()) {
      client.send(request("GetItem", "{}", "Cache-Control: " + header));

      assertThat(SERVER.nextCall().request().cacheControl())
          .isEqualTo(new CacheControl(maxAge, noStore));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Connection: keep-alive", "Connection: close"})
  void anEmptyReplyAndItsRequestIdArePassedOn(String header) throws Exception {
    Response response = answer(Reply.of(200, new byte[0]).withRequestId("AB-12"), header);

    assertThat(response.status()).isEqualTo(200);
    assertThat(response.headers())
        .containsEntry("x-amzn-RequestId", "AB-12")
        .containsEntry("content-length", "0")
        .containsEntry("x-amz-crc32", "0");
  }

  @Test
  void aMissingOrUnsafeRequestIdIsReplaced() throws Exception {
    for (String id : List.of("", "a\r\nSet-Cookie: b", "a\u010ab", "A".repeat(2000))) {
      Response response = answer(Reply.okWithoutBody().withRequestId(id));

      assertThat(response.headers().get("x-amzn-RequestId")).matches("[0-9A-V]{24}");
      assertThat(response.headers()).doesNotContainKey("Set-Cookie");
    }
  }

  private static Response answer(Reply reply, String... headers) throws Exception {
    try (Client client = SERVER.connect()) {
      client.send(request("TagResource", "{}", headers));
      SERVER.nextCall().reply().complete(reply);
      return client.read();
    }
  }
}
