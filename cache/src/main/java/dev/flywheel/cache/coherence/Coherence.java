package dev.flywheel.cache.coherence;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Peers;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.settings.CacheSettings;
import java.time.Duration;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Invalidates scopes, here and on every peer, and remembers enough of it to say how the backend
 * must be read, and how long its answer may be served.
 */
public final class Coherence {
  /** How long a write whose outcome is unknown may still land. */
  public static final Duration UNKNOWN_OUTCOME = Duration.ofMinutes(1);

  /** How long an eventually consistent read of a table may lack a write. */
  private static final long REPLICA_LAG_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** How long a lagging global index may lack a write. */
  private static final long INDEX_LAG_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** Entries that were filled together should not expire together. */
  private static final double JITTER = 0.1;

  private static final int TABLE_SLOTS = 1024;

  /** Hears of each notice that takes effect here. */
  public interface Listener {
    void applied(Notice notice, boolean madeHere);
  }

  private final Generations generations = new Generations();
  private final Uncertainty uncertainty;
  private final Set<Long> off = ConcurrentHashMap.newKeySet();
  private final Listener listener;
  private final LongSupplier clock;
  private final boolean readsLag;
  private volatile long briefNanos;
  private volatile Peers peers = Peers.NONE;

  /** Writes to items, partitions and scans. */
  private final ChangeTimes writes;

  // The next two hold whole tables, and everything. They stand apart from the busy array above,
  // where sharing a slot with a hot item would make a whole table seem to change all the time.

  /** Writes whose items are unknown. */
  private final ChangeTimes tableWrites;

  /** Gaps in what we hear, and flushes: times up to which writes may have gone unheard. */
  private final ChangeTimes gaps;

  public Coherence(
      CacheSettings settings, boolean readsLag, Listener listener, LongSupplier clock) {
    this.readsLag = readsLag;
    this.listener = listener;
    this.clock = clock;
    briefNanos = settings.uncertainTtl().toNanos();
    long now = clock.getAsLong();
    // Each of these two takes up to about 2% of the budget.
    uncertainty = new Uncertainty(between(64, settings.maxBytes() / 4096, 1 << 20), now);
    writes = new ChangeTimes(between(1024, settings.maxBytes() / 256, 1 << 24), now);
    tableWrites = new ChangeTimes(TABLE_SLOTS, now);
    gaps = new ChangeTimes(TABLE_SLOTS, now);
  }

  public Generations generations() {
    return generations;
  }

  public void join(Peers peers) {
    this.peers = peers;
  }

  public boolean hasPeers() {
    return peers != Peers.NONE;
  }

  /** See {@link Peers#writing}. */
  public CompletableFuture<?> aboutToWrite(Scope scope) {
    return peers.writing(scope.tableName().id());
  }

  /** Applies a notice here, and passes it on. */
  public void announce(Notice.Kind kind, Scope scope, long argument) {
    Notice notice = Notice.of(kind, scope, argument);
    apply(notice, true);
    peers.publish(notice);
  }

  /** Passes on a notice that has taken effect here in some other way. */
  public void publish(Notice.Kind kind, Scope scope, long argument) {
    peers.publish(Notice.of(kind, scope, argument));
  }

  /** Applies a notice here alone. */
  public void apply(Notice notice) {
    apply(notice, false);
  }

  private void apply(Notice notice, boolean madeHere) {
    listener.applied(notice, madeHere);
    // Marks come before the invalidation, and fills take generations before they look at marks. So
    // a fill either holds a generation that has ended, or sees the mark.
    long now = clock.getAsLong();
    switch (notice.kind()) {
      case WRITE -> timesFor(notice).mark(notice.scope(), now);
      case UNCERTAIN -> markUncertain(notice, now);
      case INVALIDATE, REDEFINE -> {
        if (notice.argument() != Notice.AT_START) {
          gaps.mark(notice.table(), now);
        }
      }
      case SWITCH_OFF -> off.add(notice.scope());
      case SWITCH_ON -> {
        off.remove(notice.scope());
        return;
      }
      case SCHEMA -> {
        return;
      }
    }
    generations.invalidate(notice.scope());
  }

  /** Notes a write to a scope within a table. It invalidates nothing. */
  public void noteWrite(long scope) {
    writes.mark(scope, clock.getAsLong());
  }

  /** The same for a write of unknown outcome, of which the peers are told too. */
  public void noteUnknownOutcome(Scope scope) {
    Notice notice = Notice.of(Notice.Kind.UNCERTAIN, scope, UNKNOWN_OUTCOME.toMillis());
    markUncertain(notice, clock.getAsLong());
    peers.publish(notice);
  }

  /** Writes to a table, or to any, may have gone unheard until now. */
  public void noteMissedWrites(long table) {
    long now = clock.getAsLong();
    gaps.mark(table, now);
    uncertainty.mark(table, table, now);
  }

  /**
   * Invalidates a table or everything, here alone, and keeps it uncertain until the result is run.
   */
  public Runnable holdUncertain(long scope) {
    listener.applied(new Notice(Notice.Kind.UNCERTAIN, scope, scope, 0), false);
    uncertainty.hold(scope);
    generations.invalidate(scope);
    return () -> {
      noteMissedWrites(scope);
      uncertainty.release(scope);
    };
  }

  /** Whether the scope has changed so lately that only a strongly consistent read must show it. */
  public boolean needsStrongRead(Scope scope) {
    return writtenSince(scope, clock.getAsLong() - REPLICA_LAG_NANOS);
  }

  /** Whether a read of a global index, started at this time, might lack a write to this scope. */
  public boolean indexMayLag(Scope scope, long startedAt) {
    return readsLag && writtenSince(scope, startedAt - INDEX_LAG_NANOS);
  }

  /** The same for one item's row, apart from writes whose items are unknown. */
  public boolean rowMayLag(long item, long startedAt) {
    return readsLag && writes.changedSince(item, startedAt - INDEX_LAG_NANOS);
  }

  /** See {@link dev.flywheel.protocol.Backend#readsLag}. */
  public boolean readsLag() {
    return readsLag;
  }

  /** How long a global index may lack a write: zero if the backend's reads never lag. */
  public long indexLagNanos() {
    return readsLag ? INDEX_LAG_NANOS : 0;
  }

  /** The length of a {@linkplain Lifetime#isBrief brief} lifetime. */
  public long briefNanos() {
    return briefNanos;
  }

  public void setBrief(Duration lifetime) {
    briefNanos = lifetime.toNanos();
  }

  /** Whether the scope, or any around it, was uncertain at the time given or since. */
  public boolean isUncertain(Scope scope, long time) {
    return uncertainty.includes(scope, time);
  }

  /**
   * The lifetime of the item that a write will show. Call this, and the two that follow, after
   * taking the generation and before sending the request: uncertainty that begins later ends the
   * generation.
   *
   * @param longest what the settings allow from now
   */
  public Lifetime ofWrite(Scope scope, Lifetime longest) {
    if (isOff(scope)) {
      return longest.brief(0);
    }
    return isUncertain(scope, longest.bornAt())
        ? longest.brief(briefNanos)
        : spreadBelow(longest.nanos(), JITTER, scope, longest);
  }

  /** The lifetime of what is read from a table or a local index. */
  public Lifetime ofTableRead(Scope scope, Lifetime longest) {
    return afterGaps(scope, ofWrite(scope, longest), REPLICA_LAG_NANOS);
  }

  /**
   * The lifetime of what is read from a global index. It is brief if the index may lack a write
   * that is noted in this scope, since only those writes that cannot be laid over a page are.
   */
  public Lifetime ofIndexRead(Scope scope, Lifetime longest) {
    long startedAt = longest.bornAt();
    Lifetime lifetime = ofWrite(scope, longest);
    return indexMayLag(scope, startedAt) || isUncertain(scope, startedAt - indexLagNanos())
        ? lifetime.brief(briefNanos)
        : afterGaps(scope, lifetime, INDEX_LAG_NANOS);
  }

  /** Whether caching is switched off for the scope's table, or for everything. */
  public boolean isOff(Scope scope) {
    return !off.isEmpty()
        && (off.contains(Scope.EVERYTHING.id()) || off.contains(scope.tableName().id()));
  }

  /** Whether this very scope's switch is off. */
  public boolean isSwitchedOff(Scope scope) {
    return off.contains(scope.id());
  }

  public int uncertainScopes() {
    return uncertainty.count(clock.getAsLong());
  }

  /** The heap that it takes whatever happens. */
  public long heapBytes() {
    return writes.heapBytes();
  }

  public void sweep() {
    uncertainty.sweep(clock.getAsLong());
  }

  /** Whether the scope may have been written at the time given or since. */
  public boolean writtenSince(Scope scope, long time) {
    return writes.changedSince(scope.id(), time) || anyTableSince(tableWrites, scope, time);
  }

  /** A read soon after a gap may lack the writes in it, so it lives no longer than the lag. */
  private Lifetime afterGaps(Scope scope, Lifetime lifetime, long lagNanos) {
    return readsLag && anyTableSince(gaps, scope, lifetime.bornAt() - lagNanos)
        ? spreadBelow(lagNanos, 0.5, scope, lifetime)
        : lifetime;
  }

  /** Cuts it to so long, less up to this share, by a hash so that a simulation repeats itself. */
  private static Lifetime spreadBelow(long nanos, double share, Scope scope, Lifetime lifetime) {
    double chance = new SplittableRandom(scope.id() + lifetime.bornAt()).nextDouble();
    return lifetime.atMost(nanos - (long) (nanos * share * chance));
  }

  private void markUncertain(Notice notice, long now) {
    long endsAt = now + TimeUnit.MILLISECONDS.toNanos(notice.argument());
    timesFor(notice).mark(notice.scope(), endsAt);
    uncertainty.mark(notice.scope(), notice.table(), endsAt);
  }

  private ChangeTimes timesFor(Notice notice) {
    return notice.scope() == notice.table() ? tableWrites : writes;
  }

  private static boolean anyTableSince(ChangeTimes times, Scope scope, long time) {
    return times.changedSince(scope.tableName().id(), time)
        || times.changedSince(Scope.EVERYTHING.id(), time);
  }

  private static int between(int least, long wanted, int most) {
    return (int) Math.max(least, Math.min(most, wanted));
  }
}
