package dev.flywheel.proxy.fleet.link;

import dev.flywheel.protocol.Unawaited;
import dev.flywheel.proxy.follow.Timeline;
import dev.flywheel.proxy.socket.Connection;
import io.netty.handler.codec.DecoderException;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/** A Valkey or Redis server, alone, in a cluster or behind sentinels. */
public final class RedisLink implements Link {
  private final Context context;
  private final RedisClients clients;
  private final String fleet;

  public RedisLink(Vertx vertx, RedisClients clients, String fleet) {
    context = vertx.getOrCreateContext();
    this.clients = clients;
    this.fleet = fleet;
  }

  /** The link's own event loop, on which it must be used. */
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
  public Connection connect(Runnable opened, Consumer<Failure> failed) {
    RedisSockets sockets = new RedisSockets(timeline(), fleet, failed);
    context.exceptionHandler(
        failure -> {
          if (failure instanceof IOException || failure instanceof DecoderException) {
            sockets.failedUnhandled(failure);
          } else {
            Unawaited.logFailureOf(CompletableFuture.failedFuture(failure));
          }
        });
    context.runOnContext(unused -> sockets.open(clients, opened));
    return sockets;
  }
}
