package dev.flywheel.app.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flywheel.app.Flywheel;
import dev.flywheel.app.harness.Launched;
import dev.flywheel.proxy.harness.Api;
import dev.flywheel.proxy.harness.Programs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The warm-up before a proxy is ready. */
class JitWarmUpIT {
  @TempDir Path folder;
  private final Flywheel store = Flywheel.start("store");
  private final String upstream = "--upstream=" + store.endpoint();

  @AfterEach
  void stop() {
    store.close();
  }

  @Test
  void itLeavesNoTraceInTheCacheTheMetricsTheLogOrTheUpstream() {
    try (Launched proxy = new Launched(folder, Map.of("FLYWHEEL_JIT_WARM_UP", "3s"), upstream)) {
      URI admin = proxy.adminEndpoint();
      assertThat(Api.fetch(admin, "/readyz").statusCode()).isEqualTo(200);
      assertThat(Api.metric(admin, "flywheel_requests_total")).isZero();
      assertThat(Api.metric(admin, "flywheel_cache_entries")).isZero();
      assertThat(Api.metric(store.adminEndpoint(), "flywheel_requests_total", "Item")).isZero();
      assertThat(new Api(proxy.endpoint()).call("GetItem", Api.getting("warm-up", "any")).error())
          .isEqualTo("ResourceNotFoundException");
      assertThat(proxy.log()).doesNotContain("WARNING", "placeholders");
    }
  }

  @Test
  void aClientThatDoesNotWaitIsAnsweredAndEndsIt() throws IOException {
    int port = Programs.freePort();
    int adminPort = Programs.freePort();
    // Without a compiler, the warm-up would take minutes.
    Map<String, String> variables =
        Map.of("JAVA_OPTS", "-Xmx256m -Xint", "FLYWHEEL_JIT_WARM_UP", "10m");
    ProcessBuilder command =
        Launched.command(
            folder, variables, upstream, "--port=" + port, "--admin-port=" + adminPort);
    Process proxy = Programs.serve(command, adminPort, folder.resolve("log"));
    try {
      URI admin = URI.create("http://127.0.0.1:" + adminPort);
      await().until(() -> Api.fetch(admin, "/readyz").body().contains("warming up Java"));

      new Api(URI.create("http://127.0.0.1:" + port)).ok("ListTables", "{}");

      await().until(() -> Api.fetch(admin, "/readyz").statusCode() == 200);
    } finally {
      proxy.destroyForcibly();
    }
  }
}
