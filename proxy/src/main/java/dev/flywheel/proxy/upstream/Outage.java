package dev.flywheel.proxy.upstream;

import io.netty.channel.EventLoop;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Finds out that the upstream has stopped answering, so that requests need not each wait to learn
 * it. Once a request has waited its full time while nothing at all was answered, harmless calls are
 * sent until one is. The upstream is down only while those go unanswered too. Thread-safe.
 */
final class Outage {
  private static final System.Logger LOG = System.getLogger(Outage.class.getName());
  private static final long PROBE_MILLIS = 200;

  /** So many probes in a row must go unanswered. */
  private static final int PROBES_TO_BE_SURE = 5;

  private final Runnable probe;
  private final EventLoop loop;
  private final AtomicBoolean suspected = new AtomicBoolean();
  private volatile long answeredAt = System.nanoTime();
  private volatile boolean down;

  Outage(Runnable probe, EventLoop loop) {
    this.probe = probe;
    this.loop = loop;
  }

  boolean isOn() {
    return down;
  }

  /** The upstream has answered a request, however badly. */
  void answered() {
    answeredAt = System.nanoTime();
    if (down) {
      end();
    }
  }

  /** A request that started at this time has had no answer in all the time allowed. */
  void unanswered(long startedAt) {
    if (answeredAt - startedAt < 0 && suspected.compareAndSet(false, true)) {
      loop.execute(() -> look(startedAt, 0));
    }
  }

  private void look(long since, int probes) {
    if (probes == PROBES_TO_BE_SURE) {
      begin(since);
    }
    if (answeredAt - since >= 0) {
      end();
      suspected.set(false);
    } else if (!loop.isShuttingDown()) {
      probe.run();
      int sent = Math.min(probes, PROBES_TO_BE_SURE) + 1;
      var unused = loop.schedule(() -> look(since, sent), PROBE_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private synchronized void begin(long since) {
    if (answeredAt - since < 0) {
      down = true;
      LOG.log(Level.WARNING, "The upstream answers nothing. Until it does, requests fail at once.");
    }
  }

  private synchronized void end() {
    if (down) {
      down = false;
      LOG.log(Level.INFO, "The upstream answers again.");
    }
  }
}
