package dev.flywheel.proxy.upstream;

import io.netty.channel.EventLoop;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Has the exchanges under way check their deadlines and their clients, on one timer. A timer for
 * each would cost every request a system call. Owned by one event loop.
 */
final class Watch {
  private static final long PERIOD_MILLIS = 20;

  private final EventLoop loop;
  private final Set<UpstreamExchange> underWay = new HashSet<>();
  private boolean scheduled;

  Watch(EventLoop loop) {
    this.loop = loop;
  }

  void add(UpstreamExchange exchange) {
    underWay.add(exchange);
    schedule();
  }

  void remove(UpstreamExchange exchange) {
    underWay.remove(exchange);
  }

  private void schedule() {
    if (!scheduled && !underWay.isEmpty()) {
      scheduled = true;
      var unused = loop.schedule(this::look, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void look() {
    scheduled = false;
    schedule();
    List.copyOf(underWay).forEach(UpstreamExchange::check);
  }
}
