package dev.flywheel.cache.schema;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Describes the tables that are due, a few at a time. Thousands can fall due together after a
 * pause, and would overflow the queue to the upstream if all were sent at once.
 */
final class Rechecks {
  private static final int AT_ONCE = 32;

  private final Function<String, CompletableFuture<?>> describe;

  @GuardedBy("this")
  private final Set<String> waiting = new LinkedHashSet<>();

  @GuardedBy("this")
  private int senders;

  Rechecks(Function<String, CompletableFuture<?>> describe) {
    this.describe = describe;
  }

  void add(List<String> due) {
    int newSenders;
    synchronized (this) {
      waiting.addAll(due);
      newSenders = Math.min(waiting.size(), AT_ONCE - senders);
      senders += newSenders;
    }
    for (int i = 0; i < newSenders; i++) {
      send();
    }
  }

  private void send() {
    for (String name; (name = next()) != null; ) {
      CompletableFuture<?> described = describe.apply(name);
      if (!described.isDone()) {
        var unused = described.whenComplete((done, fault) -> send());
        return;
      }
    }
  }

  private synchronized @Nullable String next() {
    Iterator<String> names = waiting.iterator();
    if (!names.hasNext()) {
      senders--;
      return null;
    }
    String name = names.next();
    names.remove();
    return name;
  }
}
