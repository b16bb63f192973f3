package dev.flywheel.tools.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.CachingBackend;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.FakeEndpoint;
import dev.flywheel.tools.TemporaryStore;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.ScratchTable;
import dev.flywheel.tools.load.BenchSettings.Client;
import dev.flywheel.tools.load.Recording.Series;
import dev.flywheel.tools.report.BenchHtml;
import dev.flywheel.tools.report.BenchText;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BenchTest {
  @AutoClose private final TemporaryStore store = new TemporaryStore();

  BenchTest() throws IOException {}

  @ParameterizedTest
  @EnumSource
  void sendsBothRoutesTheSameRequestsAndTellsHitsFromMisses(Client client) throws IOException {
    CachingBackend cache = new CachingBackend(store.backend(), CacheSettings.DEFAULTS);
    BenchSettings settings =
        new BenchSettings(
            Workload.SINGLE_TABLE,
            client,
            200,
            300,
            2,
            50, // A busy machine must reach this rate too.
            Duration.ofSeconds(2),
            Duration.ofMillis(300),
            1);
    ObjectNode report;
    try (FakeEndpoint direct = new FakeEndpoint(store::answer);
        FakeEndpoint proxy = new FakeEndpoint(request -> cache.handle(request).join())) {
      report =
          BenchJson.of(
              settings,
              List.of(Bench.run("</script><b>", proxy.endpoint(), direct.endpoint(), settings)));
    }

    JsonNode proxy = report.at("/setups/0/proxy");
    JsonNode direct = report.at("/setups/0/direct");
    assertThat(proxy.get("errors")).isEmpty();
    assertThat(count(proxy, "reads") + count(proxy, "writes")).isEqualTo(100);
    assertThat(count(proxy, "hits"))
        .isPositive()
        .isEqualTo(count(proxy, "reads") - count(proxy, "misses"));
    assertThat(count(direct, "reads")).isEqualTo(count(proxy, "reads"));
    assertThat(count(direct, "hits")).isZero();
    // Every read here is under 4 KB: half a unit directly, a whole one as a fill, none as a hit.
    assertThat(direct.get("readUnits").asDouble()).isEqualTo(0.5 * count(direct, "reads"));
    assertThat(proxy.get("readUnits").asDouble()).isBetween(0.5, (double) count(proxy, "misses"));
    assertThat(report.at("/setups/0/readUnitsSaved").asDouble())
        .isCloseTo(
            1 - proxy.get("readUnits").asDouble() / direct.get("readUnits").asDouble(),
            within(1e-9));
    assertThat(store.tables()).isEmpty();
    assertThat(BenchText.of(report)).contains("hits, proxy", "index Query, once warm");
    assertThat(BenchHtml.of(report))
        .contains("uPlot")
        .doesNotContain("</script><b>", "<script src", "<link");
  }

  @Test
  void aReadThatFailsIsNeitherAHitNorASaving() throws IOException {
    Reply hit = Reply.ok(Json.object()).labelled(CacheOutcome.HIT, Reply.NO_TABLE);
    Reply denial = Reply.error(ErrorType.ACCESS_DENIED, "simulated");
    AtomicInteger reads = new AtomicInteger();
    BenchSettings settings =
        new BenchSettings(
            Workload.C,
            Client.RAW,
            10,
            100,
            1,
            50,
            Duration.ofSeconds(1),
            Duration.ofMillis(200),
            1);
    ObjectNode report;
    try (FakeEndpoint direct = new FakeEndpoint(store::answer);
        FakeEndpoint proxy =
            new FakeEndpoint(
                request ->
                    request.operation() != Operation.GET_ITEM
                        ? store.answer(request)
                        : reads.getAndIncrement() % 2 == 0 ? hit : denial)) {
      report =
          BenchJson.of(
              settings, List.of(Bench.run("", proxy.endpoint(), direct.endpoint(), settings)));
    }

    // A busy machine may leave some unsent, and so make their number odd.
    assertThat(report.at("/setups/0/proxy/hitRate").asDouble()).isBetween(0.3, 0.7);
    assertThat(report.at("/setups/0/proxy/hitRates/GetItem").asDouble()).isBetween(0.3, 0.7);
    assertThat(report.at("/setups/0/readUnitsSaved").asDouble()).isBetween(0.3, 0.7);
  }

  @Test
  void aStallCountsAgainstEveryRequestThatItHeldUp() throws IOException {
    Duration stall = Duration.ofMillis(300);
    Traffic traffic;
    try (FakeEndpoint direct = new FakeEndpoint(store::answer);
        ScratchTable table = ScratchTable.create(direct.endpoint(), Set.of())) {
      traffic = Traffic.load(Workload.C, table, 1, 100);
    }

    try (Load load = new Load(traffic, 1, () -> stallingOnce(stall))) {
      Recording recording = load.paced(100, Duration.ofSeconds(1), 1);

      // Twenty of the hundred fell due at least 100 ms before the stall ended.
      assertThat(recording.nanos(Series.READS).getValueAtPercentile(85))
          .isGreaterThan(stall.toNanos() / 3);
    }
  }

  private static Driver stallingOnce(Duration stall) {
    AtomicBoolean first = new AtomicBoolean(true);
    return new Driver() {
      @Override
      public Exchange prepare(Call call) {
        return () -> {
          long end = System.nanoTime() + (first.getAndSet(false) ? stall.toNanos() : 0);
          while (System.nanoTime() < end) {
            LockSupport.parkNanos(end - System.nanoTime());
          }
          return new Answer("", CacheOutcome.HIT, () -> 0);
        };
      }

      @Override
      public void close() {}
    };
  }

  private static int count(JsonNode route, String series) {
    return route.path("latencyMicros").path(series).path("count").asInt();
  }
}
