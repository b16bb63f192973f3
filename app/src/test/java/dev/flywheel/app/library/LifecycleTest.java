package dev.flywheel.app.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.flywheel.client.FlywheelClient;
import dev.flywheel.protocol.Operation;
import dev.flywheel.proxy.mock.Fault;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a client does at its start, beside its requests, and at its end. */
class LifecycleTest extends LibraryTestBase {
  @Test
  void closingFinishesWhatIsUnderWayAndRefusesTheRest() {
    FlywheelClient client = builder().build();
    client.putItem(put("a", s("1")));
    for (int i = 0; i < 3; i++) {
      client.getItem(get("a"));
    }
    aws.stall(Duration.ofMillis(400))
        .script(
            request ->
                request.operation() == Operation.PUT_ITEM ? Fault.STALLED_BEFORE : Fault.NONE);
    CompletableFuture<?> write = client.async().putItem(put("b", s("2")));
    await().pollDelay(Duration.ZERO).until(() -> aws.usage().calls(Operation.PUT_ITEM) == 2);

    client.close();

    assertThat(write).succeedsWithin(Duration.ofSeconds(10));
    assertThatIllegalStateException().isThrownBy(() -> client.getItem(get("a")));
    assertThatThrownBy(client.async().getItem(get("a"))::join)
        .hasCauseInstanceOf(IllegalStateException.class);
    client.async().close();
  }

  @Test
  void closingWaitsForRetriesAndDirectCallsEvenOnAnInterruptedThread() {
    FlywheelClient client = builder().build();
    AtomicInteger puts = new AtomicInteger();
    aws.stall(Duration.ofMillis(400))
        .script(
            request -> {
              if (request.operation() != Operation.PUT_ITEM) {
                return Fault.NONE;
              }
              return puts.incrementAndGet() == 2 ? Fault.THROTTLED : Fault.STALLED_BEFORE;
            });
    CompletableFuture<?> direct =
        client.async().putItem(put("a", s("1")).copy(put -> put.overrideConfiguration(AS_GUEST)));
    await().pollDelay(Duration.ZERO).until(() -> puts.get() == 1);
    CompletableFuture<?> retried = client.async().putItem(put("b", s("2")));

    Thread.currentThread().interrupt();
    client.close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(CompletableFuture.allOf(direct, retried)).succeedsWithin(Duration.ofSeconds(10));
    assertThat(puts).hasValue(3);
  }

  @Test
  void closingEndsAWaiterBetweenItsCalls() {
    FlywheelClient client = builder().build();
    CompletableFuture<?> exists =
        client.async().waiter().waitUntilTableExists(absent -> absent.tableName("absent"));
    await().until(() -> aws.usage().calls(Operation.DESCRIBE_TABLE) > 0);

    client.close();

    assertThat(exists)
        .failsWithin(Duration.ofSeconds(10))
        .withThrowableOfType(ExecutionException.class);
  }

  @Test
  void followsAStream() {
    String followed = table + "-followed";
    direct().createTable(followed, true);
    try (FlywheelClient client = builder("--follow-streams", followed).build()) {
      await()
          .until(
              () ->
                  meters
                          .find("flywheel.outside.writes")
                          .tags("table", followed, "state", "followed")
                          .gauge()
                      != null);
      var get = get("a").copy(it -> it.tableName(followed));
      client.putItem(put("a", s("own")).copy(it -> it.tableName(followed)));
      assertThat(cacheStatus(client.getItem(get))).isEqualTo("flywheel; hit");

      direct().put(followed, "a", "outside");

      await().until(() -> client.getItem(get).item().get("v").equals(s("outside")));
    }
  }

  @Test
  void startsWarm(@TempDir Path state) {
    direct().put(table, "a", "hot");
    try (FlywheelClient first = builder("--warm-start", "--state-dir=" + state).build()) {
      await().until(() -> first.whyNotReady().isEmpty());
      for (int i = 0; i < 4; i++) {
        first.getItem(get("a"));
      }
    }
    try (FlywheelClient second = builder("--warm-start", "--state-dir=" + state).build()) {
      await().until(() -> second.whyNotReady().isEmpty());
      assertThat(cacheStatus(second.getItem(get("a")))).isEqualTo("flywheel; hit");
    }
  }

  @Test
  void twoClientsReportApartUnderTheServersNames() {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try (FlywheelClient caching = builder().meterRegistry(registry).build();
        FlywheelClient bypassing =
            builder()
                .table(table, "--item-ttl=0", "--query-ttl=0")
                .meterRegistry(registry)
                .build()) {
      caching.putItem(put("a", s("1")));
      for (int i = 0; i < 5; i++) {
        caching.getItem(get("a"));
        bypassing.getItem(get("a"));
      }
      String rest = "operation=\"GetItem\",protocol=\"library\"";
      String ofTable = rest + ",table=\"" + table + "\"} 5";

      await()
          .untilAsserted(
              () ->
                  assertThat(registry.scrape())
                      .contains(
                          "flywheel_requests_total{cache=\"hit\",client=\"1\"," + ofTable,
                          "flywheel_requests_total{cache=\"bypass\",client=\"2\"," + ofTable,
                          "flywheel_request_duration_seconds_count{cache=\"hit\",client=\"1\","
                              + rest
                              + "} 5",
                          "flywheel_cache_entries{client=\"1\",kind=\"item\"} 1"));
    }
    assertThat(registry.getMeters()).isEmpty();
  }
}
