package dev.flywheel.app.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.flywheel.app.Flywheel;
import dev.flywheel.app.harness.Api;
import dev.flywheel.app.harness.Certificate;
import dev.flywheel.app.harness.Launched;
import dev.flywheel.app.harness.Programs;
import dev.flywheel.app.harness.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Reaching the server: credentials, TLS, mistakes, and what crosses the link. */
@ParameterizedClass
@EnumSource(RedisServer.Kind.class)
class FleetLinkIT extends FleetTestBase {
  @Parameter RedisServer.Kind kind;

  @Override
  RedisServer.Kind kind() {
    return kind;
  }

  @Test
  void onlyHashesCrossTheLinkAndOnlyWithinAFleet() throws IOException {
    Tap tap = closing(new Tap(server.port));
    Flywheel writer = proxyAt("redis://127.0.0.1:" + tap.port(), "--fleet-name=shop");
    Api peer = api(proxy("--fleet-name=shop"));
    Flywheel stranger = proxy();
    peer.get("orders", "private-key");

    api(writer).put("orders", "private-key", "private-value");

    assertShowsWithinBound("orders", "private-key", "private-value", List.of(peer));
    assertThat(tap.passed()).contains("flywheel:shop").doesNotContain("private", "orders");
    soon().until(() -> present(writer) == 2 && present(stranger) == 1);
  }

  @Test
  void aUserNeedsOnlyToPublishAndSubscribe() {
    RedisServer guarded =
        server(
            "--requirepass secret-one --user fly on >secret@two &flywheel:default +publish +subscribe"
                .split(" "));
    String at = "127.0.0.1:" + guarded.port;
    Flywheel byUser = proxyAt("redis://fly:secret%40two@" + at);
    proxyAt("redis://" + at, "--fleet-password=secret-one");
    soon().until(() -> present(byUser) == 2);

    assertRefused(() -> proxyAt("redis://" + at), "needs a password");
    assertRefused(() -> proxyAt("redis://fly:secret-one@" + at), "refuses the user name or");
    assertRefused(() -> proxyAt("redis://fly:secret@two@" + at, "--fleet-name=x"), "flywheel:x");
  }

  @Test
  void aWrongPasswordIsOneLineAndAFailure() {
    RedisServer guarded = server("--requirepass", "right");
    String[] arguments = arguments(store.endpoint(), "redis://:secret@127.0.0.1:" + guarded.port);
    Programs.Result result = Programs.attempt(Launched.command(folder, Map.of(), arguments));
    assertThat(result.status()).isOne();
    assertThat(result.output().lines())
        .containsExactly(
            "flywheel: cannot join --fleet "
                + guarded.url()
                + ": it refuses the user name or password");
  }

  @Test
  void mistakesAreNamedAtStart() {
    assertRefused(() -> Flywheel.start("--fleet=" + server.url()), "--fleet needs --upstream");
    assertRefused(() -> proxyAt("http://:secret@127.0.0.1"), "--fleet must be redis://");
    assertRefused(() -> proxyAt("redis://:secret@127.0.0.1:" + Programs.freePort()), "refused");
    assertRefused(() -> proxyAt("redis://127.0.0.1:" + store.endpoint().getPort()), "cannot join");
    assertRefused(() -> proxy("--fleet-name=two words"), "--fleet-name");
    assertRefused(() -> proxy("--fleet-forget=0"), "--fleet-forget");
    assertRefused(() -> proxy("--fleet-writes=two words"), "--fleet-writes");
    assertRefused(() -> proxy("--fleet-ca=ca.pem"), "rediss://");
  }

  @Test
  void tlsVerifiesTheCertificateAndTheHostName() {
    Certificate ours = Certificate.create(folder, "ours", "IP:127.0.0.1");
    Certificate others = Certificate.create(folder, "others", "DNS:elsewhere.invalid");
    String right = tlsServer(ours);
    String misnamed = tlsServer(others);

    Flywheel first = proxyAt(right, "--fleet-ca=" + ours.pem());
    proxyAt(right, "--fleet-ca=" + ours.pem());
    soon().until(() -> present(first) == 2);

    assertRefused(() -> proxyAt(right), "TLS failed");
    assertRefused(() -> proxyAt(right, "--fleet-ca=" + others.pem()), "TLS failed");
    assertRefused(
        () -> proxyAt(misnamed, "--fleet-ca=" + others.pem()), "subject alternative names");
    assertRefused(() -> proxyAt(right, "--fleet-ca=" + ours.key()), "cannot join");
  }

  private String tlsServer(Certificate certificate) {
    RedisServer tls =
        server(
            "--tls-cert-file",
            certificate.pem().toString(),
            "--tls-key-file",
            certificate.key().toString());
    return "rediss://127.0.0.1:" + tls.port;
  }

  private static double present(Flywheel proxy) {
    return Api.metric(proxy.adminEndpoint(), "flywheel_fleet_members", "present");
  }

  private static void assertRefused(ThrowingCallable start, String words) {
    assertThatIllegalArgumentException()
        .isThrownBy(start)
        .withMessageContaining(words)
        .withMessageNotContaining("secret");
  }
}
