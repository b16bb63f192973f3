package dev.flywheel.proxy.metrics;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Logs the requests that take long, without their keys or items. */
public final class SlowLog {
  private static final System.Logger LOG = System.getLogger(SlowLog.class.getName());

  /** In an outage every request is slow. */
  private static final int LINES_PER_SECOND = 10;

  private volatile long thresholdNanos = Long.MAX_VALUE;

  // Guarded by this.
  private long secondBegan = System.nanoTime();
  private int lines;
  private long leftOut;

  /** Zero logs nothing. */
  public void logLongerThan(Duration threshold) {
    thresholdNanos = threshold.isZero() ? Long.MAX_VALUE : threshold.toNanos();
  }

  void record(Operation operation, Reply reply, long nanos) {
    if (nanos <= thresholdNanos) {
      return;
    }
    long before = takeLine();
    if (before >= 0) {
      StringBuilder line = new StringBuilder("Slow request:");
      field(line, "operation", operation.wireName());
      field(line, "table", reply.table());
      field(line, "ms", Long.toString(TimeUnit.NANOSECONDS.toMillis(nanos)));
      field(line, "cache", reply.outcome().label());
      field(line, "miss", reply.missReason());
      field(line, "status", Integer.toString(reply.status()));
      field(line, "error", reply.errorName());
      field(line, "reply_bytes", Integer.toString(reply.length()));
      field(line, "upstream_request_id", reply.requestId());
      field(line, "unlogged_before", before == 0 ? "" : Long.toString(before));
      LOG.log(Level.WARNING, line.toString());
    }
  }

  /** How many slow requests went unlogged since the last line, or -1 if this one must too. */
  private synchronized long takeLine() {
    long now = System.nanoTime();
    if (now - secondBegan >= TimeUnit.SECONDS.toNanos(1)) {
      secondBegan = now;
      lines = 0;
    }
    if (lines == LINES_PER_SECOND) {
      leftOut++;
      return -1;
    }
    lines++;
    long before = leftOut;
    leftOut = 0;
    return before;
  }

  /** An upstream chooses some of the values, and none may pass for another field. */
  private static void field(StringBuilder line, String name, String value) {
    if (!value.isEmpty()) {
      line.append(' ').append(name).append('=').append(value.replaceAll("[^\\w.,-]", "?"));
    }
  }
}
