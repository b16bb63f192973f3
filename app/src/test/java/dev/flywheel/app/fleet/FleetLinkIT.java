package dev.flywheel.app.fleet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.flywheel.app.Flywheel;
import dev.flywheel.app.harness.Launched;
import dev.flywheel.app.harness.RedisServer;
import dev.flywheel.proxy.harness.Api;
import dev.flywheel.proxy.harness.Certificate;
import dev.flywheel.proxy.harness.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
  void nothingStandsInTheClearOnTheLinkOrTheServer() throws IOException {
    Tap tap = closing(new Tap(server.port));
    Flywheel writer = proxyAt("redis://127.0.0.1:" + tap.port(), "--fleet-name=shop");
    Api peer = api(proxy("--fleet-name=shop"));
    Flywheel stranger = proxy();
    peer.get("orders", "private-key");

    api(writer).put("orders", "private-key", "private-value");

    assertShowsWithinBound("orders", "private-key", "private-value", List.of(peer));
    api(writer)
        .ok(
            "Query",
            "{'TableName':'orders','IndexName':'byG','KeyConditionExpression':'g = :g','ExpressionAttributeValues':{':g':{'S':'all'}}}");
    soon()
        .until(
            () ->
                Api.metric(
                        writer.adminEndpoint(),
                        "flywheel_fleet_shared_commands_total",
                        "put",
                        "done")
                    >= 3);
    server.call("CONFIG SET rdbcompression no");
    server.call("SAVE");
    for (String seen :
        List.of(tap.passed(), Files.readString(folder.resolve("dump.rdb"), ISO_8859_1))) {
      assertThat(seen)
          .contains("flywheel:{shop}:log", "flywheel:shop:")
          .doesNotContain("private", "orders", SECRET);
    }
    soon().until(() -> members(writer, "present") == 2 && members(stranger, "present") == 1);
  }

  @Test
  void theManualsRightsAreEnough() {

    RedisServer guarded =
        server(
            ("--requirepass secret-one --user deaf on >secret +eval --user fly on >secret@two "
                    + manualsRights())
                .split(" "));
    String at = "127.0.0.1:" + guarded.port;
    Flywheel byUser = proxyAt("redis://fly:secret%40two@" + at);
    Flywheel other = proxyAt("redis://" + at, "--fleet-password=secret-one");
    soon().until(() -> members(byUser, "present") == 2);
    awaitSharing(byUser, other);
    awaitSharing(other, byUser);

    assertRefused(() -> proxyAt("redis://" + at), "needs a password");
    assertRefused(() -> proxyAt("redis://" + at, "--fleet-optional"), "needs a password");
    assertRefused(() -> proxyAt("redis://fly:secret-one@" + at), "refuses the user name or");
    assertRefused(() -> proxyAt("redis://deaf:secret@" + at), "lacks a right");
  }

  @Test
  void aFullServerStarvesTheSharedCacheAndNotTheLog() {
    Flywheel writer = proxy();
    Flywheel reader = proxy();
    awaitSharing(writer, reader);
    server.call("CONFIG SET maxmemory-policy noeviction maxmemory 1");

    api(writer).put("orders", "k", "while it is full");

    assertShowsWithinBound("orders", "k", "while it is full", List.of(api(reader)));
    soon()
        .until(
            () ->
                Api.metric(
                        writer.adminEndpoint(),
                        "flywheel_fleet_shared_commands_total",
                        "put",
                        "failed")
                    > 0);
    awaitCached("orders", "k", List.of(api(writer), api(reader)));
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
    assertRefused(() -> proxy("--fleet-iam=only-a-cache"), "--fleet-iam takes");
    assertRefused(() -> proxyAt("redis://valkey.invalid", "--fleet-iam=app@shop"), "rediss://");
    assertRefused(() -> proxy("--fleet-name=two words"), "--fleet-name");
    assertRefused(() -> proxy("--fleet-forget=0"), "--fleet-forget");
    assertRefused(() -> proxy("--fleet-writes=two words"), "--fleet-writes");
    assertRefused(() -> proxy("--fleet-ca=ca.pem"), "rediss://");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> proxy("--fleet-secret=too-short"))
        .withMessageContaining("32 characters")
        .withMessageNotContaining("too-short");
  }

  @Test
  void tlsVerifiesTheCertificateAndTheHostName() {
    Certificate ours = Certificate.create(folder, "ours", "IP:127.0.0.1");
    Certificate others = Certificate.create(folder, "others", "DNS:elsewhere.invalid");
    String right = tlsServer(ours);
    String misnamed = tlsServer(others);

    Flywheel first = proxyAt(right, "--fleet-ca=" + ours.pem());
    proxyAt(right, "--fleet-ca=" + ours.pem());
    soon().until(() -> members(first, "present") == 2);

    assertRefused(() -> proxyAt(right), "TLS failed");
    assertRefused(() -> proxyAt(right, "--fleet-ca=" + others.pem()), "TLS failed");
    assertRefused(
        () -> proxyAt(misnamed, "--fleet-ca=" + others.pem()), "subject alternative names");
    assertRefused(() -> proxyAt(right, "--fleet-ca=" + ours.key()), "--fleet-ca names");
  }

  @Test
  void aServerThatAsksForAClientCertificateIsOneLineAndAFailure() {
    Certificate ours = Certificate.create(folder, "ours", "IP:127.0.0.1");
    String url =
        tlsServer(ours, "--tls-auth-clients", "yes", "--tls-ca-cert-file", "" + ours.pem());
    String[] arguments = arguments(store.endpoint(), url, "--fleet-ca=" + ours.pem());

    Programs.Result result = Programs.attempt(Launched.command(folder, Map.of(), arguments));

    assertThat(result.output().lines())
        .singleElement()
        .asString()
        .endsWith("set tls-auth-clients no");
  }

  @Test
  void aUserNeedsTheSharedCachesRightsToo() {
    String users =
        "--user all on >pw %1$s --user noset on >pw %1$s -set --user noget on >pw %1$s -mget";
    String at = "@127.0.0.1:" + server(users.formatted(manualsRights()).split(" ")).port;

    proxyAt("redis://all" + at, "--fleet-password=pw");

    assertRefused(() -> proxyAt("redis://noset" + at, "--fleet-password=pw"), "'set'");
    assertRefused(() -> proxyAt("redis://noget:pw" + at), "'mget'");
  }

  private String tlsServer(Certificate certificate, String... more) {
    Stream<String> files =
        Stream.of(
            "--tls-cert-file", "" + certificate.pem(), "--tls-key-file", "" + certificate.key());
    return "rediss://127.0.0.1:"
        + server(Stream.concat(files, Stream.of(more)).toArray(String[]::new)).port;
  }

  private static void assertRefused(ThrowingCallable start, String words) {
    assertThatIllegalArgumentException()
        .isThrownBy(start)
        .withMessageContaining(words)
        .withMessageNotContaining("secret");
  }
}
