package dev.flywheel.proxy.http;

import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;

/** One event loop's connections. It closes those that stall. Owned by that event loop. */
final class Connections {
  static final long SWEEP_MILLIS = 500;

  private final Loop loop;
  private final int max;
  private final IdentityHashMap<HttpConnection, Connection> open = new IdentityHashMap<>();

  Connections(Loop loop, int max) {
    this.loop = loop;
    this.max = max;
  }

  void open(HttpConnection http) {
    // At the limit a newcomer takes the place of the longest silent, so silence starves nobody.
    if (open.size() >= max) {
      Connection silent =
          open.values().stream()
              .filter(connection -> !connection.awaitsBackend())
              .min(Comparator.comparingLong(Connection::since))
              .orElse(null);
      if (silent == null) {
        Connection.abort(http);
        return;
      }
      close(silent);
    }
    open.put(http, new Connection(http, loop));
    loop.meters().connectionOpened();
    http.exceptionHandler(reset -> {}).closeHandler(ignored -> closed(http));
  }

  void handle(HttpServerRequest request) {
    Connection connection = open.get(request.connection());
    if (connection != null) {
      connection.begin(request);
    }
  }

  void sweep() {
    long now = System.nanoTime();
    boolean pressed = loop.budget().isPressed(now);
    List<Connection> stalled =
        open.values().stream().filter(connection -> connection.isStalled(now, pressed)).toList();
    stalled.forEach(this::close);
  }

  private void close(Connection connection) {
    closed(connection.http());
    Connection.abort(connection.http());
  }

  private void closed(HttpConnection http) {
    Connection connection = open.remove(http);
    if (connection != null) {
      connection.closed();
      loop.meters().connectionClosed();
    }
  }
}
