package dev.flywheel.app.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.app.Flywheel;
import dev.flywheel.app.harness.Launched;
import dev.flywheel.app.harness.RedisServer;
import dev.flywheel.proxy.harness.Api;
import dev.flywheel.proxy.harness.Programs;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The server as teams run it: a cluster, sentinels, full memory, and IAM. */
class FleetServersIT extends FleetTestBase {
  @Test
  void aClusterCarriesTheLogAndTheSharedCacheAndMayLoseANodeThatHasNoLog() {
    List<RedisServer> nodes = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      String bus = "" + Programs.freePort();
      RedisServer node =
          server(
              ("--cluster-enabled yes --cluster-require-full-coverage no --cluster-port "
                      + bus
                      + " --cluster-config-file nodes-"
                      + i
                      + " --user fly on >secret "
                      + manualsRights())
                  .split(" "));
      node.call("CLUSTER ADDSLOTSRANGE " + i * 16384 / 3 + " " + ((i + 1) * 16384 / 3 - 1));
      node.call("CLUSTER SET-CONFIG-EPOCH " + (i + 1));
      nodes.forEach(other -> other.call("CLUSTER MEET 127.0.0.1 " + node.port + " " + bus));
      nodes.add(node);
    }
    soon()
        .until(
            () ->
                nodes.stream()
                    .allMatch(
                        node ->
                            node.print("CLUSTER INFO")
                                .matches("(?s).*state:ok.*slots_ok:16384.*")));
    Flywheel first = proxyAt("redis://fly:secret@127.0.0.1:" + nodes.get(0).port);
    Flywheel second = proxyAt("redis://fly:secret@127.0.0.1:" + nodes.get(1).port);
    List<String> keys = IntStream.range(0, 30).mapToObj(i -> "{'pk':{'S':'k" + i + "'}}").toList();
    String batch = "{'RequestItems':{'orders':{'Keys':[" + String.join(",", keys) + "]}}}";
    IntStream.range(0, 30).forEach(i -> api(store).put("orders", "k" + i, "v" + i));
    awaitSharing(first, second);

    api(first).ok("BatchGetItem", batch);
    soon().until(() -> nodes.stream().noneMatch(node -> node.call("DBSIZE").equals(":0")));
    assertThat(api(second).ok("BatchGetItem", batch).json().at("/Responses/orders"))
        .hasSize(30)
        .allMatch(
            item -> item.at("/pk/S").asText().replace('k', 'v').equals(item.at("/v/S").asText()));

    plantOldCopies("orders", "kept", List.of(api(first), api(second)));
    nodes.stream()
        .filter(node -> node.print("KEYS *:log").isBlank())
        .findFirst()
        .orElseThrow()
        .close();
    api(first).put("orders", "k", "after");
    assertShowsWithinBound("orders", "k", "after", List.of(api(second)));
    pass(BOUND);
    awaitMembers(2, List.of(first, second));
    assertThat(api(second).value("orders", "kept")).isEqualTo("old");
  }

  @Test
  void sentinelsPromoteAReplicaThatLacksTheLogsTail() {
    server = server("--requirepass", "secret", "--repl-diskless-sync-delay", "0");
    RedisServer replica =
        server(
            ("--requirepass secret --masterauth secret --replicaof 127.0.0.1 " + server.port)
                .split(" "));
    soon().until(() -> replica.print("-a secret ROLE").contains("connected"));
    RedisServer sentinel = server("--sentinel");
    sentinel.call("SENTINEL MONITOR shop 127.0.0.1 " + server.port + " 1");
    sentinel.call(
        "SENTINEL SET shop auth-pass secret down-after-milliseconds 1000 failover-timeout 2000");
    soon()
        .until(
            () ->
                sentinel.print("SENTINEL REPLICAS shop").matches("(?s).*master-link-status\nok.*"));
    String url = "redis://:secret@127.0.0.1:" + Programs.freePort() + ",127.0.0.1:" + sentinel.port;
    List<Flywheel> proxies =
        List.of(proxyAt(url, "--fleet-primary=shop"), proxyAt(url, "--fleet-primary=shop"));
    List<Api> apis = proxies.stream().map(FleetTestBase::api).toList();
    awaitMembers(2, proxies);
    awaitCached("orders", "k", apis);

    replica.freeze();
    server.print("-a secret CLIENT KILL TYPE replica");
    apis.get(0).put("orders", "k", "in the tail");
    server.close();
    replica.thaw();
    assertShowsWithinBound("orders", "k", "in the tail", apis);
    soon()
        .until(
            () ->
                proxies.stream()
                    .allMatch(
                        proxy ->
                            Api.metric(proxy.adminEndpoint(), "flywheel_fleet_gaps_total") > 0));

    awaitCached("orders", "k", apis);
    apis.get(1).put("orders", "k", "after");
    assertShowsWithinBound("orders", "k", "after", apis);
    awaitSharing(proxies.get(0), proxies.get(1));
  }

  @Test
  void aPlannedFailoverMovesTheMembersThoughTheOldPrimaryStillAnswers() {
    server = server("--repl-diskless-sync-delay", "0");
    RedisServer replica = server("--replicaof", "127.0.0.1", "" + server.port);
    soon().until(() -> replica.print("ROLE").contains("connected"));
    RedisServer sentinel = server("--sentinel");
    sentinel.call("SENTINEL MONITOR mymaster 127.0.0.1 " + server.port + " 1");
    soon()
        .until(
            () ->
                sentinel
                    .print("SENTINEL REPLICAS mymaster")
                    .matches("(?s).*master-link-status\nok.*"));
    URI misnamed = proxyAt(sentinel.url(), "--fleet-primary=other").adminEndpoint();
    assertThat(Api.fetch(misnamed, "/readyz").body()).contains("--fleet-primary");
    Api old = api(proxyAt(sentinel.url()));
    awaitCached("orders", "k", List.of(old));

    sentinel.call("SENTINEL FAILOVER mymaster");
    soon()
        .until(
            () ->
                sentinel
                    .print("SENTINEL GET-MASTER-ADDR-BY-NAME mymaster")
                    .contains("" + replica.port));
    api(proxyAt(sentinel.url())).put("orders", "k", "after");

    assertShowsWithinBound("orders", "k", "after", List.of(old));
  }

  @Test
  void aFullServerGivesNoStaleAnswerUnderAnyPolicy() {
    List<Flywheel> proxies = List.of(proxy(), proxy());
    List<Api> apis = proxies.stream().map(FleetTestBase::api).toList();
    for (String policy :
        List.of(
            "noeviction",
            "volatile-lru",
            "volatile-lfu",
            "volatile-random",
            "volatile-ttl",
            "allkeys-lru",
            "allkeys-lfu",
            "allkeys-random")) {
      awaitMembers(2, proxies);
      apis.forEach(api -> api.get("orders", "k"));

      server.call("CONFIG SET maxmemory-policy " + policy + " maxmemory 1");
      apis.get(0).put("orders", "k", policy);
      assertShowsWithinBound("orders", "k", policy, apis);
      server.call("CONFIG SET maxmemory 0");
    }
    awaitSharing(proxies.get(0), proxies.get(1));
  }

  @Test
  void eachConnectionGetsANewIamToken() throws IOException {
    server = server("--requirepass", IamMock.PASSWORD);
    IamMock cache = closing(new IamMock(server.port, "shop", "app", "dummy-secret", "eu-west-1"));
    Map<String, String> keys =
        Map.of("AWS_ACCESS_KEY_ID", "dummy", "AWS_SECRET_ACCESS_KEY", "dummy-secret");
    String url = "redis://127.0.0.1:" + cache.port();
    Launched member =
        closing(
            new Launched(
                folder,
                keys,
                arguments(store.endpoint(), url, "--fleet-iam=app@shop", "--region=eu-west-1")));
    Flywheel other = proxy("--fleet-password=" + IamMock.PASSWORD);
    Api api = new Api(member.endpoint());
    plantOldCopies("orders", "kept", List.of(api));
    api.get("orders", "k");

    cache.expireTokensAndConnections();
    api(other).put("orders", "k", "after");
    assertShowsWithinBound("orders", "k", "after", List.of(api));
    pass(BOUND);

    awaitMembers(2, List.of(other));
    assertThat(api.value("orders", "kept")).isEqualTo("old");
    assertThat(member.log()).doesNotContain("X-Amz-Signature");
    Programs.Result stranger =
        Programs.attempt(
            Launched.command(
                folder,
                keys,
                arguments(store.endpoint(), url, "--fleet-iam=other@shop", "--region=eu-west-1")));
    assertThat(stranger.output()).contains("refuses the user name or password");
  }
}
