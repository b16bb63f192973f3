package dev.flywheel.proxy.upstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import io.vertx.core.Vertx;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** None of these makes a connection. */
class UpstreamTest {
  @ParameterizedTest
  @CsvSource({
    "aws, eu-west-1, GET_ITEM, https://dynamodb.eu-west-1.amazonaws.com/",
    "aws, eu-west-1, GET_RECORDS, https://streams.dynamodb.eu-west-1.amazonaws.com/",
    "aws, eu-west-1, SEARCH_VECTORS, https://search-dynamodb.eu-west-1.amazonaws.com/",
    "aws, cn-north-1, GET_ITEM, https://dynamodb.cn-north-1.amazonaws.com.cn/",
    "https://dynamodb-fips.us-gov-west-1.amazonaws.com, , LIST_STREAMS,"
        + " https://streams.dynamodb.us-gov-west-1.amazonaws.com/",
    "aws, eusc-de-east-1, GET_ITEM, https://dynamodb.eusc-de-east-1.amazonaws.eu/",
    "aws, us-iso-east-1, GET_RECORDS, https://streams.dynamodb.us-iso-east-1.c2s.ic.gov/",
    "https://dynamodb.us-isob-east-1.sc2s.sgov.gov, , GET_RECORDS,"
        + " https://streams.dynamodb.us-isob-east-1.sc2s.sgov.gov/",
    "https://dynamodb.eu-west-1.api.aws, , GET_RECORDS, https://streams-dynamodb.eu-west-1.api.aws/",
    "https://dynamodb.eu-west-1.api.aws, , SEARCH_VECTORS, https://search-dynamodb.eu-west-1.api.aws/",
    "https://dynamodb-fips.us-east-1.amazonaws.com, , GET_RECORDS,"
        + " https://streams.dynamodb-fips.us-east-1.amazonaws.com/",
    "https://dynamodb-fips.us-east-1.amazonaws.com, , SEARCH_VECTORS,"
        + " https://search-dynamodb-fips.us-east-1.amazonaws.com/",
    "https://123456789012.ddb.eu-west-1.amazonaws.com, , GET_RECORDS,"
        + " https://streams.dynamodb.eu-west-1.amazonaws.com/",
    "https://vpce-1a-2b.dynamodb.eu-west-1.vpce.amazonaws.com, , GET_ITEM,"
        + " https://vpce-1a-2b.dynamodb.eu-west-1.vpce.amazonaws.com/",
    "https://vpce-1a-2b.dynamodb.eu-west-1.vpce.amazonaws.com, , GET_RECORDS,"
        + " https://streams.dynamodb.eu-west-1.amazonaws.com/",
    "https://dynamodb.eu-west-1.example.com, , GET_RECORDS, https://dynamodb.eu-west-1.example.com/",
    "http://store.eu-west-1.elb.amazonaws.com, , GET_RECORDS, http://store.eu-west-1.elb.amazonaws.com/",
    "http://127.0.0.1:8001, , GET_RECORDS, http://127.0.0.1:8001/"
  })
  void eachServiceHasItsHost(String upstream, String region, Operation operation, String host) {
    Request request = Request.of(operation, Json.object());
    assertThat(Upstream.parse(upstream, region, null).endpointFor(request)).hasToString(host);
  }

  @Test
  void anAwsUrlIsTreatedAsAwsInItsOwnRegion() {
    Upstream upstream =
        Upstream.parse("https://dynamodb.eu-west-1.amazonaws.com", null, "us-east-2");

    assertThat(upstream.aws()).isTrue();
    assertThat(upstream.region()).isEqualTo("eu-west-1");
  }

  @ParameterizedTest
  @CsvSource({
    "aws, , needs --region",
    "aws, evil.example/, needs --region",
    "localhost:8001, , must be aws or a URL",
    "http://user:hush@localhost, , without user",
    "https://dynamodb.eu-west-1.amazonaws.com, us-east-1, is in eu-west-1"
  })
  void aWrongOneIsNamed(String upstream, String region, String message) {
    assertThatThrownBy(() -> Upstream.parse(upstream, region, null))
        .hasMessageContaining(message)
        .hasMessageNotContaining("hush");
  }

  @Test
  void missingCredentialsAreNamedInTheReply() {
    Vertx vertx = Vertx.vertx();
    try (Credentials none =
        new Credentials(
            () -> {
              throw new IllegalStateException("none in this test");
            })) {
      Upstream upstream = Upstream.parse("http://127.0.0.1:1", null, null);
      Reply reply =
          new RemoteBackend(vertx, upstream, none, Timeouts.of(Duration.ofSeconds(10)), 1)
              .handle(Request.of(Operation.PUT_ITEM, Json.object()))
              .join();

      assertThat(reply.json().path("message").asText()).contains("no AWS credentials");
      assertThat(reply.outcomeUnknown()).isFalse();
    } finally {
      vertx.close().await();
    }
  }
}
