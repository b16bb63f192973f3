package dev.flywheel.benchmarks.check;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.benchmarks.client.Requests;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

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
      LockSupport.parkNanos(MILLISECONDS.toNanos(5));
    }
  }

  /** Conditional, so that a write that lands late cannot take the version back. */
  private ObjectNode put(int version) {
    ObjectNode item = Layout.key(ITEM).set(Layout.VERSION, Requests.number(version));
    ObjectNode put =
        run.requests
            .put(item)
            .put(
                "ConditionExpression",
                "attribute_not_exists(%1$s) OR %1$s < :v".formatted(Layout.VERSION));
    return Requests.bind(put, ":v", Requests.number(version));
  }

  private void awaitOthers(int writer, int version, long acknowledged) {
    List<Integer> waiting =
        new ArrayList<>(
            IntStream.range(0, run.endpoints.size()).filter(i -> i != writer).boxed().toList());
    while (true) {
      waiting.removeIf(endpoint -> shows(endpoint, version, acknowledged));
      long waited = System.nanoTime() - acknowledged;
      if (waiting.isEmpty()) {
        return;
      }
      if (waited > PATIENCE_NANOS || Thread.currentThread().isInterrupted()) {
        waiting.forEach(endpoint -> run.tally.neverShown());
        return;
      }
      LockSupport.parkNanos(waited / 20);
    }
  }

  private boolean shows(int endpoint, int version, long acknowledged) {
    Reply reply =
        connections.call(endpoint, Operation.GET_ITEM, run.requests.onKey(Layout.key(ITEM)));
    long elapsed = System.nanoTime() - acknowledged;
    boolean shown = reply.isOk() && Layout.versionOf(reply.json().path("Item")) >= version;
    if (shown) {
      run.tally.shown(elapsed);
    }
    return shown;
  }
}
