package dev.flywheel.proxy.fleet.link;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.TrustOptions;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.ProtocolVersion;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisClientType;
import io.vertx.redis.client.RedisClusterConnectOptions;
import io.vertx.redis.client.RedisConnectOptions;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.RedisSentinelConnectOptions;
import io.vertx.redis.client.RedisStandaloneConnectOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes the client that suits the server. It asks one of the address's nodes, each time the next,
 * whether it is a plain server, a node of a cluster or a sentinel.
 */
public final class RedisClients {
  private final Vertx vertx;
  private final RedisAddress address;
  private final String primary;
  private final Supplier<CompletableFuture<Optional<String>>> password;
  private final NetClientOptions net;
  private final List<String> urls;

  /**
   * @param primary the name under which sentinels know the server
   * @param authorities those to trust over TLS, in place of the JVM's
   * @param tokens makes the password for each socket, in place of the address's
   */
  public RedisClients(
      Vertx vertx,
      RedisAddress address,
      String primary,
      @Nullable TrustManagerFactory authorities,
      @Nullable IamTokens tokens) {
    this.vertx = vertx;
    this.address = address;
    this.primary = primary;
    password =
        () ->
            tokens == null
                ? completedFuture(Optional.ofNullable(address.password()))
                : tokens.next().thenApply(Optional::of);
    urls = new ArrayList<>(address.nodes().stream().map(address::url).toList());
    net =
        new NetClientOptions()
            .setTcpNoDelay(true)
            .setSsl(address.tls())
            .setHostnameVerificationAlgorithm("HTTPS");
    if (authorities != null) {
      net.setTrustOptions(TrustOptions.wrap(authorities));
    }
  }

  /** Each client that it makes is passed to {@code made}, which must close it in the end. */
  Future<Redis> next(Consumer<Redis> made, PrimaryWatch watch) {
    Collections.rotate(urls, -1);
    List<String> ordered = List.copyOf(urls);
    Redis probe =
        Redis.createClient(vertx, options(RedisClientType.STANDALONE, ordered.subList(0, 1)));
    made.accept(probe);
    return probe
        .connect()
        .compose(this::hello)
        .eventually(probe::close)
        .map(hello -> hello.get("mode").toString())
        .compose(
            mode -> {
              if (!mode.equals("sentinel")) {
                return Future.succeededFuture(mode);
              }
              List<Redis> sentinels = ordered.stream().map(this::sentinel).toList();
              sentinels.forEach(made);
              return watch.start(sentinels, primary).map(mode);
            })
        .map(mode -> clientFor(mode, ordered))
        .onSuccess(made::accept);
  }

  /** Sentinels often have no password, though their server has one. */
  private Future<Response> hello(RedisConnection socket) {
    socket.exceptionHandler(reportedByTheCall -> {});
    return socket
        .send(Request.cmd(Command.HELLO).arg(2))
        .recover(
            refusal ->
                password()
                    .compose(
                        known ->
                            known.isEmpty()
                                    || !String.valueOf(refusal.getMessage()).startsWith("NOAUTH")
                                ? Future.failedFuture(refusal)
                                : socket.send(
                                    Request.cmd(Command.HELLO)
                                        .arg(2)
                                        .arg("AUTH")
                                        .arg(Objects.requireNonNullElse(address.user(), "default"))
                                        .arg(known.get()))));
  }

  private Redis clientFor(String mode, List<String> ordered) {
    return switch (mode) {
      case "cluster" -> {
        RedisOptions options = options(RedisClientType.CLUSTER, ordered);
        yield Redis.createClusterClient(
            vertx, options, () -> withLogin(new RedisClusterConnectOptions(options)));
      }
      case "sentinel" -> {
        // Without negotiation it logs in only where it is asked to.
        RedisOptions options =
            options(RedisClientType.SENTINEL, ordered)
                .setMasterName(primary)
                .setProtocolNegotiation(false);
        yield Redis.createSentinelClient(
            vertx, options, () -> withLogin(new RedisSentinelConnectOptions(options)));
      }
      default -> {
        RedisOptions options = options(RedisClientType.STANDALONE, ordered.subList(0, 1));
        yield Redis.createStandaloneClient(
            vertx, options, () -> withLogin(new RedisStandaloneConnectOptions(options)));
      }
    };
  }

  private Redis sentinel(String url) {
    RedisOptions options =
        options(RedisClientType.STANDALONE, List.of(url)).setProtocolNegotiation(false);
    return Redis.createStandaloneClient(
        vertx, options, () -> withLogin(new RedisStandaloneConnectOptions(options)));
  }

  private RedisOptions options(RedisClientType type, List<String> endpoints) {
    return new RedisOptions()
        .setType(type)
        .setEndpoints(new ArrayList<>(endpoints))
        .setPreferredProtocolVersion(ProtocolVersion.RESP2)
        .setClientId(false)
        .setMaxWaitingHandlers(8192)
        .setNetClientOptions(net);
  }

  private <T extends RedisConnectOptions> Future<T> withLogin(T options) {
    return password()
        .map(
            known -> {
              options.setUser(address.user()).setPassword(known.orElse(null));
              return options;
            });
  }

  private Future<Optional<String>> password() {
    return Future.fromCompletionStage(password.get(), vertx.getOrCreateContext());
  }
}
