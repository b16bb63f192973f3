package dev.flywheel.proxy.socket;

import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.metrics.RequestMeters;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.Handler;
import io.vertx.core.net.NetSocket;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** One event loop's connections. It limits their number. Owned by that event loop. */
final class Connections {
  private final Shared shared;
  private final int max;
  private final Set<Connection> open = new HashSet<>();

  Connections(Loop loop, RequestMeters meters, MemoryBudget budget, WritePermits permits, int max) {
    this.shared = new Shared(loop, new Flusher(loop), meters, budget, permits, this::closed);
    this.max = max;
  }

  /** Takes the sockets that come in by this door. All doors share the limit. */
  Handler<NetSocket> handlerFor(Door door) {
    Function<ChannelHandlerContext, Connection> create = door.connectionsOn(shared);
    return socket -> {
      if (open.size() >= max && !closeLongestSilent()) {
        socket.close();
        return;
      }
      open.add(SocketEvents.attach(socket, create));
      shared.meters().connectionOpened(door.protocol());
    };
  }

  void startSweeping() {
    shared.loop().repeat(Silence.SWEEP_MILLIS, () -> List.copyOf(open).forEach(Connection::sweep));
  }

  /** Makes a place for a newcomer, so that connections which do nothing cannot keep it out. */
  private boolean closeLongestSilent() {
    Optional<Connection> silent =
        open.stream()
            .filter(Connection::mayGiveWay)
            .min(Comparator.comparingLong(Connection::silentSince));
    silent.ifPresent(Connection::abort);
    return silent.isPresent();
  }

  private void closed(Connection connection) {
    open.remove(connection);
    shared.meters().connectionClosed(connection.exchange.protocol());
  }
}
