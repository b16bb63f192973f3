package dev.flywheel.tools.check;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.Requests;
import java.util.concurrent.locks.LockSupport;

/**
 * Times how long a write through one endpoint takes to show on the others. It writes an item of its
 * own, which the last probe left in their caches, and polls them. A figure runs to the end of the
 * first read that shows the write, so it errs high by up to one round of polling.
 */
record Prober(Run run, Connections connections) {
  /** Outside every index and partition that the other clients read. */
  static final int ITEM = Layout.ITEMS;

  private static final long PATIENCE_NANOS = SECONDS.toNanos(10);

  void probeUntilOver() {
    for (int version = 1; !run.isOver(); version++) {
      int writer = version % run.endpoints.size();
      if (connections.call(writer, Operation.PUT_ITEM, put(version)).isOk()) {
        awaitOthers(writer, version, System.nanoTime());
      }
      LockSupport.parkNanos(MILLISECONDS.toNanos(5) + run.settings.pause.toNanos());
    }
  }

  /** Conditional, so that a write that lands late cannot take the version back. */
  private ObjectNode put(int version) {
    ObjectNode item = Layout.key(ITEM).set(Requests.VERSION, Layout.stamp(ITEM, version));
    ObjectNode put =
        run.requests
            .put(item)
            .put(
                "ConditionExpression",
                "attribute_not_exists(%1$s) OR %1$s < :v".formatted(Requests.VERSION));
    return Requests.bind(put, ":v", Layout.stamp(ITEM, version));
  }

  /**
   * Times one of the others, each in its turn: a second would have the first one's miss in its
   * figure. The rest are read too, so that the next write finds the item in every cache.
   */
  private void awaitOthers(int writer, int version, long acknowledged) {
    int others = run.endpoints.size() - 1;
    for (int i = 0; i < others; i++) {
      int offset = 1 + (version / run.endpoints.size() + i) % others;
      if (!await((writer + offset) % run.endpoints.size(), version, acknowledged)) {
        run.tally.neverShown();
      } else if (i == 0) {
        run.tally.shown(System.nanoTime() - acknowledged);
      }
    }
  }

  private boolean await(int endpoint, int version, long acknowledged) {
    while (!shows(endpoint, version)) {
      long waited = System.nanoTime() - acknowledged;
      if (waited > PATIENCE_NANOS || Thread.currentThread().isInterrupted()) {
        return false;
      }
      LockSupport.parkNanos(waited / 20);
    }
    return true;
  }

  private boolean shows(int endpoint, int version) {
    Reply reply =
        connections.call(endpoint, Operation.GET_ITEM, run.requests.onKey(Layout.key(ITEM)));
    return reply.isOk() && Layout.versionOf(reply.json().path("Item")) >= version;
  }
}
