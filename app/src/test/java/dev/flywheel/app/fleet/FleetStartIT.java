package dev.flywheel.app.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.flywheel.app.Flywheel;
import dev.flywheel.app.harness.Launched;
import dev.flywheel.app.harness.RedisServer;
import dev.flywheel.proxy.harness.Api;
import dev.flywheel.proxy.harness.Programs;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Starting while the server cannot be reached. */
class FleetStartIT extends FleetTestBase {
  @Test
  void aMemberKeepsTryingAndSaysWhyItIsNotReady() {
    server.close();
    Flywheel waiting = proxy();

    HttpResponse<String> readiness = Api.fetch(waiting.adminEndpoint(), "/readyz");
    assertThat(readiness.statusCode()).isEqualTo(503);
    assertThat(readiness.body()).contains("cannot join the fleet at " + server.url(), "refused");
    assertThat(Api.fetch(waiting.adminEndpoint(), "/healthz").statusCode()).isEqualTo(200);
    assertThat(api(waiting).value("orders", "k")).isEmpty();
    Api.Answer write = api(waiting).call("PutItem", Api.putting("orders", "k", "v"));
    assertThat(write.http().statusCode()).isEqualTo(503);
    assertThat(write.http().body()).contains("until it has joined its fleet");

    server.start();
    soon().until(() -> Api.fetch(waiting.adminEndpoint(), "/readyz").statusCode() == 200);
    api(waiting).put("orders", "k", "v");
  }

  @Test
  void anOptionalMemberServesAtOnceAndTellsWhatItWrote() throws IOException {
    Api other = api(proxy());
    awaitCached("orders", "k", List.of(other));
    Tap tap = closing(new Tap(server.port));
    tap.cut(true);

    Flywheel late = proxyAt("redis://127.0.0.1:" + tap.port(), "--fleet-optional");
    assertThat(Api.fetch(late.adminEndpoint(), "/readyz").statusCode()).isEqualTo(200);
    api(late).put("orders", "k", "early");
    assertThat(other.value("orders", "k")).isEmpty();

    tap.cut(false);
    soon().until(() -> other.value("orders", "k").equals("early"));
  }

  @Test
  void aSuccessorTellsOfAnOptionalMemberThatEndedBeforeItJoined() throws IOException {
    Api other = api(proxy());
    awaitCached("orders", "k", List.of(other));
    Tap tap = closing(new Tap(server.port));
    tap.cut(true);
    String state = "--state-dir=" + folder.resolve("state");
    Flywheel unheard = proxyAt("redis://127.0.0.1:" + tap.port(), "--fleet-optional", state);
    api(unheard).put("orders", "k", "early");
    unheard.close();
    assertThat(other.value("orders", "k")).isEmpty();

    proxy(state);

    assertShowsWithinBound("orders", "k", "early", List.of(other));
  }

  @Test
  void aMemberThatCouldNotSayThatItLeftIsForgottenThroughItsSuccessorAlone() throws IOException {
    Flywheel other = proxy("--fleet-forget=1h");
    api(store).createTable("kept", false);
    Tap tap = closing(new Tap(server.port));
    String state = "--state-dir=" + folder.resolve("state");
    Flywheel leaving =
        proxyAt(
            "redis://127.0.0.1:" + tap.port(), "--fleet-optional", "--fleet-writes=orders", state);
    awaitMembers(2, List.of(other, leaving));
    plantOldCopies("kept", "k", List.of(api(other)));
    tap.cut(true);
    leaving.close();
    soon().until(() -> members(other, "silent") == 1);

    proxy(state);

    awaitMembers(2, List.of(other));
    assertThat(api(other).value("kept", "k")).isEqualTo("old");
  }

  @Test
  void aWrongPasswordStopsAnOptionalMemberThoughTheNodeThatItTriesFirstIsDown() {
    RedisServer guarded = server("--requirepass", "right");
    String url = "redis://:wrong@127.0.0.1:" + guarded.port + ",127.0.0.1:" + Programs.freePort();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> proxyAt(url, "--fleet-optional"))
        .withMessageContaining("refuses the user name or password");
  }

  @Test
  void eachNodesReasonIsLoggedOnce() {
    String url = "redis://127.0.0.1:" + Programs.freePort() + ",127.0.0.1:" + Programs.freePort();
    String[] arguments = arguments(store.endpoint(), url, "--fleet-optional");

    Launched member = closing(new Launched(folder, Map.of(), arguments));
    soon().until(() -> member.log().contains("cannot join yet"));
    pass(Duration.ofSeconds(1)); // Several more attempts.

    assertThat(member.log().lines().filter(line -> line.contains("cannot join yet")))
        .hasSizeBetween(1, 2);
  }

  @Test
  void aSecretWithoutAServerIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Flywheel.start("--upstream=" + store.endpoint(), "--fleet-secret=" + SECRET))
        .withMessageContaining("need --fleet");
  }

  @Test
  void aServerThatComesLateAndRefusesThePasswordStopsTheStart() {
    server = server("--requirepass", "right");
    server.close();
    Launched waiting = launch(store.endpoint(), "--fleet-password=wrong");

    server.start();

    soon().until(() -> !waiting.process().isAlive());
    assertThat(waiting.process().exitValue()).isOne();
    assertThat(waiting.log())
        .contains(
            "cannot join yet",
            "flywheel: cannot join --fleet "
                + server.url()
                + ": it refuses the user name or password");
  }
}
