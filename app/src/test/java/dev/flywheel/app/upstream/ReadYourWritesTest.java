package dev.flywheel.app.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.app.Flywheel;
import dev.flywheel.cache.CachingBackend;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Request;
import dev.flywheel.store.Store;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.tools.check.CheckResult;
import dev.flywheel.tools.check.CheckSettings;
import dev.flywheel.tools.check.Checker;
import dev.flywheel.tools.client.Endpoint;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The checker, through a proxy whose upstream misbehaves. */
class ReadYourWritesTest {
  private static final long OPERATIONS = Long.getLong("flywheel.operations", 15_000);
  private static final long FEW = 3000;

  private Store store;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    store = Store.open(StoreSettings.in(folder));
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void noReadIsStale() throws IOException {
    try (Relay relay = new Relay(store, 1);
        Flywheel proxy = Flywheel.start("--upstream=" + relay.uri(), "--cache-scans")) {
      CheckResult result = check(proxy.endpoint(), OPERATIONS);
      System.out.println(result + "\nFaults: " + relay.faults);

      assertThat(result.passed()).as("%s", result).isTrue();
      assertThat(result.reads().hitRate()).isGreaterThan(0.2);
      assertThat(relay.faults)
          .containsKeys("throttled", "delayed", "lagged", "partial")
          .as("the rare faults, of which a short run may miss one")
          .hasSizeGreaterThan(4);
    }
  }

  @Test
  void withEventuallyConsistentFillsSomeAre() throws IOException {
    try (Relay relay = new Relay(store, 1);
        Mock eventual = relayWithoutConsistentRead(relay);
        Flywheel proxy = Flywheel.start("--upstream=" + eventual.uri, "--cache-scans")) {
      assertThat(check(proxy.endpoint(), FEW).violations()).isPositive();
    }
  }

  @Test
  void whenWritesKillNoScopeSomeAre() throws IOException {
    Backend cache = new CachingBackend(store, CacheSettings.DEFAULTS);
    try (Mock careless =
        serving(r -> (r.operation().effect() == Effect.WRITES_ITEMS ? store : cache).handle(r))) {
      assertThat(check(careless.uri, FEW).violations()).isPositive();
    }
  }

  private static CheckResult check(URI endpoint, long operations) throws IOException {
    return Checker.check(
        List.of(Endpoint.of(endpoint)),
        new CheckSettings()
            .operations(operations).timeLimit(Duration.ofMinutes(30)).clients(16).stream(true)
                .lateWrites(Relay.LATE.plusSeconds(2))
                // The promise for a global index: one second staler than the index itself.
                .indexStaleness(Relay.LAG.plusSeconds(1)));
  }

  private static Mock serving(Backend backend) {
    return new Mock(
        (http, request) -> {
          var unused = backend.handle(request).thenAccept(reply -> Mock.answer(http, reply));
        });
  }

  private static Mock relayWithoutConsistentRead(Relay relay) {
    return new Mock(
        (http, request) -> {
          ObjectNode json = request.json().deepCopy();
          json.findParents("ConsistentRead")
              .forEach(n -> ((ObjectNode) n).remove("ConsistentRead"));
          relay.handle(http, Request.of(request.operation(), json));
        });
  }
}
