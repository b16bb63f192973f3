package dev.flywheel.tools.check;

import dev.flywheel.tools.check.History.Span;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.Requests;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** What the clients of one check share. */
final class Run {
  /** A read that takes longer is not judged, since the writes that it may show are forgotten. */
  private static final Duration LONGEST_READ = Duration.ofMinutes(1);

  private static final long OPERATIONS_PER_INDEX_KEY = 500;

  final List<Endpoint> endpoints;
  final CheckSettings settings;
  final Requests requests;
  final List<History> histories;
  final Tally tally = new Tally();

  private final long began = System.nanoTime();
  private final AtomicLong claimed = new AtomicLong();

  Run(List<Endpoint> endpoints, CheckSettings settings, Requests requests) {
    this.endpoints = endpoints;
    this.settings = settings;
    this.requests = requests;
    long kept =
        LONGEST_READ.toNanos()
            + ownAllowance(ReadKind.GLOBAL_INDEX_QUERY)
            + settings.newRowDelay.toNanos()
            + settings.crossStaleness.toNanos();
    histories =
        IntStream.range(0, Layout.ITEMS)
            .mapToObj(item -> new History(item, settings.lateWrites.toNanos(), kept, began))
            .toList();
  }

  /** Takes one operation from the budget, if any is left. */
  boolean claim() {
    return inTime() && claimed.incrementAndGet() <= settings.operations;
  }

  /** The lowest index key being written. It rises, so that a cache keeps meeting new ones. */
  int firstIndexKey() {
    return (int) (claimed.get() / OPERATIONS_PER_INDEX_KEY);
  }

  /** The span of a read that has just ended. */
  Span span(ReadKind kind, int endpoint, long readBegan) {
    long own = ownAllowance(kind);
    long cross = own + settings.crossStaleness.toNanos();
    return new Span(readBegan, System.nanoTime(), through -> through == endpoint ? own : cross);
  }

  /** The same for several pages, each of which may have gone through any endpoint. */
  Span spanOfWalk(ReadKind kind, long walkBegan) {
    return span(kind, endpoints.size() == 1 ? 0 : -1, walkBegan);
  }

  /** Whether the histories still hold every write that a read may show. */
  boolean remembers(Span read) {
    return System.nanoTime() - read.began() < LONGEST_READ.toNanos();
  }

  boolean isOver() {
    return !inTime() || claimed.get() >= settings.operations;
  }

  long elapsedNanos() {
    return System.nanoTime() - began;
  }

  /** From 0 to 1, by the nearer of the two limits. */
  double progress() {
    return Math.min(
        1,
        Math.max(
            (double) claimed.get() / (double) settings.operations,
            (double) elapsedNanos() / (double) settings.timeLimit.toNanos()));
  }

  private long ownAllowance(ReadKind kind) {
    return settings.staleness.toNanos()
        + (kind.readsGlobalIndex() ? settings.indexStaleness.toNanos() : 0);
  }

  private boolean inTime() {
    return elapsedNanos() < settings.timeLimit.toNanos() && !Thread.currentThread().isInterrupted();
  }
}
