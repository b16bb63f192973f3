package dev.flywheel.cache.coherence;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Peers;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.stats.MissReason;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Invalidates scopes, here and on every peer, and remembers enough of it to say how far a backend's
 * answer can be trusted, and for how long.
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

  private final Generations generations = new Generations();
  private final Uncertainty uncertainty;
  private final Set<Long> off = ConcurrentHashMap.newKeySet();
  private final LongSupplier clock;
  private final long indexLagNanos;
  private final History history;
  private volatile long briefNanos;
  private volatile Peers peers = Peers.NONE;

  /** Writes to items, partitions and scans. */
  private final ChangeTimes writes;

  // The next three hold whole tables, and everything. They stand apart from the busy array above,
  // where sharing a slot with a hot item would make a whole table seem to change all the time.

  /** Writes whose items are unknown. */
  private final ChangeTimes tableWrites;

  /** Times up to which writes may have gone by without our hearing of them. */
  private final ChangeTimes missedWrites;

  /** Invalidations that no write through a proxy caused, such as a flush. */
  private final ChangeTimes flushes;

  public Coherence(CacheSettings settings, boolean indexesLag, LongSupplier clock) {
    this.clock = clock;
    indexLagNanos = indexesLag ? INDEX_LAG_NANOS : 0;
    briefNanos = settings.uncertainTtl().toNanos();
    // Each of these two takes up to about 2% of the budget.
    uncertainty = new Uncertainty(between(64, settings.maxBytes() / 4096, 1 << 20));
    history = new History(settings.maxBytes() / 128);
    long now = clock.getAsLong();
    writes = new ChangeTimes(between(1024, settings.maxBytes() / 256, 1 << 24), now);
    tableWrites = new ChangeTimes(TABLE_SLOTS, now);
    missedWrites = new ChangeTimes(TABLE_SLOTS, now);
    flushes = new ChangeTimes(TABLE_SLOTS, now);
  }

  public Generations generations() {
    return generations;
  }

  public History history() {
    return history;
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
    apply(notice, MissReason.WRITTEN_HERE);
    peers.publish(notice);
  }

  /** Passes on a notice that has taken effect here in some other way. */
  public void publish(Notice.Kind kind, Scope scope, long argument) {
    peers.publish(Notice.of(kind, scope, argument));
  }

  /** Applies a notice here alone. */
  public void apply(Notice notice) {
    apply(notice, MissReason.WRITTEN_ELSEWHERE);
  }

  private void apply(Notice notice, MissReason written) {
    history.note(notice, written);
    // Marks come before the invalidation, and fills take generations before they look at marks. So
    // a fill either holds a generation that has ended, or sees the mark.
    long now = clock.getAsLong();
    switch (notice.kind()) {
      case WRITE -> timesFor(notice).mark(notice.scope(), now);
      case UNCERTAIN -> markUncertain(notice, now);
      case INVALIDATE, REDEFINE -> flushes.mark(notice.table(), now);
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

  /**
   * Announces a write of unknown outcome to the scope of a generation, and {@linkplain
   * Generations#renew renews} that.
   */
  public @Nullable Generation renewUncertain(Scope scope, Generation held) {
    Notice notice = Notice.of(Notice.Kind.UNCERTAIN, scope, UNKNOWN_OUTCOME.toMillis());
    history.note(scope.id(), MissReason.UNCERTAIN);
    markUncertain(notice, clock.getAsLong());
    Generation next = generations.renew(held);
    peers.publish(notice);
    return next;
  }

  /** Notes a write to a scope within a table. It invalidates nothing. */
  public void noteWrite(long scope) {
    writes.mark(scope, clock.getAsLong());
  }

  /**
   * Writes to a table, or to any, may have gone unheard until now, and its indexes may lack them.
   */
  public void noteMissedWrites(long table) {
    missedWrites.mark(table, clock.getAsLong());
  }

  /**
   * Invalidates a table or everything, here alone, and keeps it uncertain until the result is run.
   */
  public Runnable holdUncertain(long scope) {
    history.noteWhole(scope, MissReason.UNCERTAIN);
    uncertainty.hold(scope);
    generations.invalidate(scope);
    return () -> {
      noteMissedWrites(scope);
      uncertainty.release(scope);
    };
  }

  /** Whether an eventually consistent read of a table might lack a write to this scope. */
  public boolean replicaMayLag(Scope scope) {
    return writtenSince(scope, clock.getAsLong() - REPLICA_LAG_NANOS);
  }

  /** Whether a read of a global index, started at this time, might lack a write to this scope. */
  public boolean indexMayLag(Scope scope, long startedAt) {
    return indexLagNanos > 0 && writtenSince(scope, startedAt - indexLagNanos);
  }

  /**
   * The same for one item's row, which may also be about to change by a write of unknown outcome.
   */
  public boolean rowMayLag(long item, long startedAt) {
    return indexLagNanos > 0
        ? writes.changedSince(item, startedAt - indexLagNanos)
        : uncertainty.includes(item, startedAt);
  }

  /** How long a global index may lack a write: zero if the backend's indexes never lag. */
  public long indexLagNanos() {
    return indexLagNanos;
  }

  /** The lifetime of an answer that may lack a write. */
  public long briefNanos() {
    return briefNanos;
  }

  public void setBrief(Duration lifetime) {
    briefNanos = lifetime.toNanos();
  }

  /** Whether the scope, or any around it, was uncertain at the time given or since. */
  public boolean isUncertain(Scope scope, long time) {
    return uncertainty.includes(scope.id(), time)
        || (scope.parent() != null && isUncertain(scope.parent(), time));
  }

  /** Whether the generation's scope, or any around it, was uncertain at the time given or since. */
  public boolean isUncertain(Generation generation, long time) {
    return uncertainty.covers(generation, time);
  }

  /**
   * The lifetime of the answer to a request. Call this after taking the generation and before
   * sending the request: uncertainty that begins later ends the generation.
   *
   * @param generation of the scope, or of one around it
   */
  public Lifetime lifetime(Scope scope, Generation generation, Term term, long startedAt) {
    boolean uncertain =
        uncertainty.includes(scope.id(), startedAt) || isUncertain(generation, startedAt);
    long nanos =
        isOff(scope) ? 0 : uncertain ? Math.min(term.ttlNanos(), briefNanos) : term.ttlNanos();
    long expiresAt =
        startedAt + nanos - (long) (nanos * JITTER * ThreadLocalRandom.current().nextDouble());
    return new Lifetime(
        startedAt, expiresAt, uncertain || nanos == 0 ? expiresAt : expiresAt + term.keptNanos());
  }

  /**
   * Shortens the life of what a global index answered, if that may lack a write which the cache
   * cannot lay over it.
   *
   * @param scopes where such writes are noted
   */
  public Lifetime inIndex(Lifetime full, Scope... scopes) {
    if (indexLagNanos == 0) {
      return full;
    }
    long since = full.bornAt() - indexLagNanos;
    boolean lacksWrites = anyTableSince(missedWrites, scopes[0], since);
    for (Scope scope : scopes) {
      lacksWrites |= writtenSince(scope, since);
    }
    if (lacksWrites) {
      return full.cutTo(briefNanos);
    }
    // A flush follows outside writes, which need not show at once but must not stay hidden.
    return anyTableSince(flushes, scopes[0], since) ? full.cutTo(indexLagNanos) : full;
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
    return uncertainty.size();
  }

  /** The heap that it takes whatever happens. */
  public long heapBytes() {
    return writes.heapBytes() + history.heapBytes();
  }

  public void sweep() {
    uncertainty.sweep(clock.getAsLong());
  }

  /** Whether the scope may have been written at the time given or since. */
  public boolean writtenSince(Scope scope, long time) {
    return writes.changedSince(scope.id(), time) || anyTableSince(tableWrites, scope, time);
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
