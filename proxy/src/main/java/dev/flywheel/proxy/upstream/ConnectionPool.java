package dev.flywheel.proxy.upstream;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One event loop's connections to one host. A request waits for whichever is ready first, new or
 * released, so a stalled handshake holds up nobody. Owned by that event loop.
 */
final class ConnectionPool {
  /** At 5 ms a request, that is 50,000 requests a second. */
  private static final int MAX_CONNECTIONS = 256;

  /** Handshakes take the event loop's time, which hits need too. */
  private static final int MAX_FRESH_ATTEMPTS = 32;

  /** An attempt to connect that takes longer carries on, but another starts beside it. */
  private static final long FRESH_MILLIS = 500;

  /** A request in need of a connection. */
  interface Waiter {
    boolean writes();

    /** The waiter must send on the connection at once, or call {@link #releaseUnused}. */
    void connected(UpstreamConnection connection);

    void unreachable(Throwable cause);
  }

  /** A waiter's failed attempts. Only one that began after the last has failed counts. */
  private static final class Failures {
    int count;
    long since = System.nanoTime();
  }

  private final Host host;
  private final EventLoop loop;
  private final Map<Waiter, Failures> waiters = new LinkedHashMap<>();

  private final Set<UpstreamConnection> connections = new HashSet<>();

  /** The most recently used first. */
  private final Deque<UpstreamConnection> idle = new ArrayDeque<>();

  private int freshAttempts;

  ConnectionPool(Host host, EventLoop loop) {
    this.host = host;
    this.loop = loop;
    var unused =
        loop.scheduleWithFixedDelay(
            () -> closeIdle(old -> !host.canReuse(old, System.nanoTime())), 1, 1, SECONDS);
  }

  Host host() {
    return host;
  }

  EventLoop loop() {
    return loop;
  }

  void acquire(Waiter waiter) {
    long now = System.nanoTime();
    for (UpstreamConnection next = idle.poll(); next != null; next = idle.poll()) {
      if (waiter.writes() ? host.canReuseForWrite(next, now) : host.canReuse(next, now)) {
        waiter.connected(next);
        return;
      }
      next.close();
    }
    waiters.put(waiter, new Failures());
    connectAsNeeded();
  }

  void cancel(Waiter waiter) {
    waiters.remove(waiter);
  }

  void release(UpstreamConnection connection) {
    if (host.canReuse(connection, System.nanoTime())) {
      offer(connection);
    } else {
      connection.close();
    }
  }

  /** Goes by the event loop, or a queue of abandoned writes would be passed down by recursion. */
  void releaseUnused(UpstreamConnection connection) {
    loop.execute(() -> release(connection));
  }

  void closed(UpstreamConnection connection) {
    if (connections.remove(connection)) {
      idle.remove(connection);
      connectAsNeeded();
    }
  }

  /** A connection to this address broke or went silent. The idle ones may well be dead too. */
  void distrust(InetAddress address) {
    host.addresses().failed(address);
    closeIdle(other -> other.address().equals(address));
  }

  private void offer(UpstreamConnection connection) {
    if (waiters.isEmpty()) {
      idle.push(connection);
    } else {
      Waiter oldest = waiters.keySet().iterator().next();
      waiters.remove(oldest);
      oldest.connected(connection);
    }
  }

  private void closeIdle(Predicate<UpstreamConnection> unwanted) {
    List<UpstreamConnection> closing = idle.stream().filter(unwanted).toList();
    idle.removeAll(closing);
    closing.forEach(UpstreamConnection::close);
  }

  private void connectAsNeeded() {
    while (freshAttempts < Math.min(waiters.size(), MAX_FRESH_ATTEMPTS)
        && connections.size() + freshAttempts < MAX_CONNECTIONS
        && !loop.isShuttingDown()) {
      freshAttempts++;
      long began = System.nanoTime();
      var unused =
          host.addresses()
              .best()
              .whenCompleteAsync(
                  (address, unknown) -> {
                    if (unknown == null) {
                      connect(address, began);
                    } else {
                      freshAttempts--;
                      failed(began, unknown);
                    }
                  },
                  loop);
    }
  }

  private void connect(InetAddress address, long began) {
    UpstreamConnection connection = new UpstreamConnection(this, address);
    Future<?> slow =
        loop.schedule(
            () -> {
              freshAttempts--;
              host.addresses().failed(address);
              connectAsNeeded();
            },
            FRESH_MILLIS,
            MILLISECONDS);
    var unused =
        host.connector()
            .connect(loop, address, connection)
            .addListener(
                attempt -> {
                  freshAttempts -= slow.cancel(false) ? 1 : 0;
                  if (attempt.isSuccess() && connection.isOpen()) {
                    host.addresses().connected(address);
                    connections.add(connection);
                    offer(connection);
                    connectAsNeeded();
                  } else {
                    host.addresses().failed(address);
                    failed(
                        began,
                        Objects.requireNonNullElseGet(
                            attempt.cause(), ClosedChannelException::new));
                  }
                });
  }

  /** A waiter gives up when each address has failed it in turn, and one of them twice. */
  private void failed(long began, Throwable cause) {
    long now = System.nanoTime();
    for (Waiter waiter : List.copyOf(waiters.keySet())) {
      Failures failures = waiters.get(waiter);
      if (failures != null && began - failures.since >= 0) {
        failures.since = now;
        if (++failures.count > host.addresses().count()) {
          waiters.remove(waiter);
          waiter.unreachable(cause);
        }
      }
    }
    connectAsNeeded();
  }
}
