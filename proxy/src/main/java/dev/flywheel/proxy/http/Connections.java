package dev.flywheel.proxy.http;

import io.vertx.core.net.NetSocket;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One event loop's connections. It limits their number. Owned by that event loop. */
final class Connections {
  private final Shared shared;
  private final int max;
  private final Set<Connection> open = new HashSet<>();

  Connections(Shared shared, int max) {
    this.shared = shared;
    this.max = max;
  }

  void startSweeping() {
    shared.loop().repeat(Silence.SWEEP_MILLIS, () -> List.copyOf(open).forEach(Connection::sweep));
  }

  void open(NetSocket socket) {
    if (open.size() >= max && !closeLongestSilent()) {
      socket.close();
      return;
    }
    open.add(SocketEvents.attach(socket, context -> new Connection(context, shared, this::closed)));
    shared.meters().connectionOpened();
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
    shared.meters().connectionClosed();
  }
}
