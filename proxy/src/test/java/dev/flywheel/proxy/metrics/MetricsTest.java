package dev.flywheel.proxy.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private final Metrics metrics = new Metrics();

  @AfterEach
  void close() {
    metrics.close();
  }

  @Test
  void anUpstreamCanInventOnlySoManyErrorNames() {
    fail(502, "<html>");
    fail(400, "{\"__type\":\"x#Quoted\\\"Name\"}");
    for (int i = 1; i <= 60; i++) {
      fail(400, "{\"__type\":\"x#" + "E".repeat(i) + "\"}");
    }
    metrics
        .requests()
        .record(Protocol.HTTP, Operation.GET_ITEM, Reply.error(ErrorType.THROTTLING, ""), 1);

    String scrape = metrics.scrape();
    assertThat(scrape.lines().filter(line -> line.contains("error=\"E")))
        .hasSize(ErrorCounts.MAX_FOREIGN_NAMES);
    assertThat(scrape)
        .contains("error=\"other\",kind=\"server\"", "\"ThrottlingException\",kind=\"throttle\"")
        .doesNotContain("Quoted");
    assertThat(metrics.requests().errors(ErrorKind.CLIENT)).isEqualTo(61);
  }

  @Test
  void aMeteredUpstreamStillSaysThatItsReadsLag() {
    Backend lagging =
        new Backend() {
          @Override
          public CompletableFuture<Reply> handle(Request request) {
            return new CompletableFuture<>();
          }

          @Override
          public boolean readsLag() {
            return true;
          }
        };
    assertThat(metrics.upstream(lagging).readsLag()).isTrue();
  }

  @Test
  void quantilesAreInterpolatedOverWhatCameSinceAnEarlierReading() {
    LatencyHistogram histogram = new LatencyHistogram();
    histogram.record(60_000_000_000L);
    Latencies earlier = histogram.read();
    for (int i = 0; i < 100; i++) {
      histogram.record(i < 80 ? 7_000 : 3_000_000);
    }
    Latencies since = histogram.read().since(earlier);
    assertThat(since.quantile(0.4)).isCloseTo(7.5e-6, within(1e-12));
    assertThat(since.quantile(0.9)).isCloseTo(3.75e-3, within(1e-12));
    assertThat(earlier.quantile(0.5)).as("past the last bound").isEqualTo(10);
    assertThat(Latencies.NONE.quantile(0.5)).isNaN();
  }

  private void fail(int status, String body) {
    Reply reply = Reply.of(status, body.getBytes(StandardCharsets.UTF_8));
    metrics.requests().record(Protocol.HTTP, Operation.GET_ITEM, reply, 1);
  }
}
