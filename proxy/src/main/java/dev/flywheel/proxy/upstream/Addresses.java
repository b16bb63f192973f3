package dev.flywheel.proxy.upstream;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A host's addresses. From their first use on, a thread looks them up every second, through the
 * JVM's resolver and its cache. While look-ups fail, the last answer stays. Thread-safe.
 */
final class Addresses {
  private final String host;
  private final ScheduledExecutorService thread;
  private final AtomicBoolean started = new AtomicBoolean();
  private final AtomicLong failures = new AtomicLong();

  /** The number of each address's latest failure. */
  private final Map<InetAddress, Long> lastFailure = new ConcurrentHashMap<>();

  private volatile CompletableFuture<List<InetAddress>> latest = new CompletableFuture<>();
  private volatile List<InetAddress> known = List.of();

  Addresses(String host, ScheduledExecutorService thread) {
    this.host = host;
    this.thread = thread;
  }

  /** The first address that has not failed, or else the one that failed longest ago. */
  CompletableFuture<InetAddress> best() {
    if (started.compareAndSet(false, true)) {
      var unused = thread.scheduleWithFixedDelay(this::lookUp, 0, 1, TimeUnit.SECONDS);
    }
    return latest.thenApply(
        all -> Collections.min(all, Comparator.comparing(a -> lastFailure.getOrDefault(a, 0L))));
  }

  int count() {
    return known.size();
  }

  boolean includes(InetAddress address) {
    return known.contains(address);
  }

  /** Puts the address behind the others. */
  void failed(InetAddress address) {
    lastFailure.put(address, failures.incrementAndGet());
  }

  /** Puts the address back among those that have not failed. */
  void connected(InetAddress address) {
    lastFailure.remove(address);
  }

  private void lookUp() {
    CompletableFuture<List<InetAddress>> before = latest;
    try {
      known = List.of(InetAddress.getAllByName(host));
      lastFailure.keySet().retainAll(known);
      latest = CompletableFuture.completedFuture(known);
      before.complete(known);
    } catch (UnknownHostException failure) {
      if (known.isEmpty()) {
        latest = CompletableFuture.failedFuture(failure);
        before.completeExceptionally(failure);
      }
    }
  }
}
