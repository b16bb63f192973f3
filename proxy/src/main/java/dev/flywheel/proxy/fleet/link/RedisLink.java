package dev.flywheel.proxy.fleet.link;

import dev.flywheel.proxy.follow.Timeline;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.ResponseType;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A channel of a Valkey or Redis server. It needs PUBLISH and SUBSCRIBE, and stores no key. */
public final class RedisLink implements Link {
  private final Vertx vertx;
  private final Context context;
  private final RedisAddress address;
  private final String channel;
  private final RedisOptions options;

  /** Over TLS, the authorities in a PEM file are trusted or, without one, those of the JVM. */
  public RedisLink(Vertx vertx, RedisAddress address, String fleet, @Nullable Path authorities) {
    this.vertx = vertx;
    this.address = address;
    context = vertx.getOrCreateContext();
    channel = "flywheel:" + fleet;
    NetClientOptions net =
        new NetClientOptions()
            .setTcpNoDelay(true)
            .setSsl(address.tls())
            .setHostnameVerificationAlgorithm("HTTPS");
    if (authorities != null) {
      net.setTrustOptions(new PemTrustOptions().addCertPath(authorities.toString()));
    }
    // The client is never given the password, so no message or log line of its own can hold it.
    options =
        new RedisOptions()
            .setConnectionString(address.toString())
            .setProtocolNegotiation(false)
            .setClientId(false)
            .setNetClientOptions(net);
  }

  /** The link's own event loop. A fleet that runs on it wakes no second thread for a message. */
  public Timeline timeline() {
    Timeline loop = Timeline.on(((ContextInternal) context).nettyEventLoop());
    return new Timeline() {
      @Override
      public long nanos() {
        return loop.nanos();
      }

      @Override
      public void later(Duration delay, Runnable task) {
        try {
          loop.later(delay, task);
        } catch (RejectedExecutionException stopped) {
          // The member has left, so the task no longer matters.
        }
      }
    };
  }

  @Override
  public Connection connect(Listener listener) {
    Sockets sockets = new Sockets(listener);
    context.runOnContext(unused -> sockets.open());
    return sockets;
  }

  private String explain(Throwable failure) {
    Throwable root = failure;
    boolean tls = failure instanceof SSLException;
    while (root.getCause() != null && !(root instanceof UnknownHostException)) {
      root = root.getCause();
      tls |= root instanceof SSLException;
    }
    String text = String.valueOf(root.getMessage());
    if (root instanceof UnknownHostException) {
      return "its host name is unknown";
    } else if (text.startsWith("NOAUTH")) {
      return "it needs a password";
    } else if (text.startsWith("NOPERM")) {
      return "the user may not publish and subscribe on the channel " + channel;
    } else if (text.equals("CONNECTION_CLOSED")) {
      return "it closed the connection";
    }
    return (tls ? "TLS failed: " : "") + text.replaceAll("\\p{Cntrl}", " ");
  }

  /** One socket that subscribes and one that publishes, both owned by the context. */
  private final class Sockets implements Connection {
    private final Listener listener;
    private final Redis client = Redis.createClient(vertx, options);
    private @Nullable RedisConnection publisher;

    Sockets(Listener listener) {
      this.listener = listener;
    }

    void open() {
      logIn()
          .compose(
              first -> {
                publisher = first;
                return logIn();
              })
          .compose(
              subscriber ->
                  subscriber.handler(this::pushed).send(Request.cmd(Command.SUBSCRIBE, channel)))
          .onFailure(this::fail);
    }

    @Override
    public void send(byte[] message) {
      context.runOnContext(
          unused -> {
            if (publisher != null) {
              publisher
                  .send(Request.cmd(Command.PUBLISH).arg(channel).arg(message))
                  .onFailure(this::fail);
            }
          });
    }

    @Override
    public void close() {
      context.runOnContext(unused -> client.close());
    }

    private Future<RedisConnection> logIn() {
      return client
          .connect()
          .compose(
              socket -> {
                socket
                    .handler(unexpected -> listener.failed("it does not answer as Redis does"))
                    .exceptionHandler(this::fail)
                    .endHandler(end -> listener.failed("it closed the connection"));
                return authenticate(socket).map(socket);
              });
    }

    private Future<?> authenticate(RedisConnection socket) {
      String password = address.password();
      if (password == null) {
        return Future.succeededFuture();
      }
      Request auth = Request.cmd(Command.AUTH);
      if (address.user() != null) {
        auth.arg(address.user());
      }
      // The server's error is not passed on, because it may quote the password.
      return socket
          .send(auth.arg(password))
          .recover(
              failure ->
                  Future.failedFuture(
                      failure instanceof Response && !isBusy(failure)
                          ? new IllegalStateException("it refuses the user name or password")
                          : failure));
    }

    private void pushed(Response push) {
      if (push.type() == ResponseType.ERROR) {
        fail(new IllegalStateException(push.toString()));
      } else if (!push.isArray() || push.size() != 3) {
        listener.failed("it does not answer as Redis does");
      } else if (push.get(0).toString().equals("message")) {
        listener.received(push.get(2).toBytes());
      } else if (push.get(0).toString().equals("subscribe")) {
        listener.opened();
      }
    }

    private void fail(Throwable failure) {
      listener.failed(explain(failure));
    }
  }

  private static boolean isBusy(Throwable failure) {
    return String.valueOf(failure.getMessage())
        .matches("CONNECTION_CLOSED|ERR max number of clients reached");
  }
}
