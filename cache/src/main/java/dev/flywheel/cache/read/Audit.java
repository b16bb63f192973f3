package dev.flywheel.cache.read;

import dev.flywheel.cache.entry.Bodies;
import dev.flywheel.cache.entry.Entries;
import dev.flywheel.cache.entry.Entry;
import dev.flywheel.cache.scope.Doubts;
import dev.flywheel.cache.settings.AuditSettings;
import dev.flywheel.cache.stats.TableStats;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Re-reads a small sample of hits in the background, and drops those that differ. */
public final class Audit {
  /** Unspent budget is kept up to this, enough for a consistent read of the largest page. */
  private static final double MAX_CREDIT_UNITS = 300;

  private final Backend backend;
  private final Tables tables;
  private final Entries entries;
  private final Doubts doubts;
  private final Suspects suspects;
  private final AuditSettings settings;
  private final LongSupplier clock;

  private final AtomicBoolean armed = new AtomicBoolean();
  private final AtomicLong spentHalfUnits = new AtomicLong();
  private volatile long offeredAt;
  private volatile double creditUnits;

  // Owned by the maintenance thread.
  private Map<TableStats, Double> savedBefore = Map.of();

  public Audit(
      Backend backend,
      Tables tables,
      Entries entries,
      Doubts doubts,
      Suspects suspects,
      AuditSettings settings,
      LongSupplier clock) {
    this.backend = backend;
    this.tables = tables;
    this.entries = entries;
    this.doubts = doubts;
    this.suspects = suspects;
    this.settings = settings;
    this.clock = clock;
    offeredAt = clock.getAsLong() - settings.interval().toNanos();
  }

  /** Adds to the budget what has been saved, and asks for the next hit if one is due and paid. */
  public void arm() {
    Map<TableStats, Double> saved = new HashMap<>();
    double earned = 0;
    for (TableStats table : tables.stats().values()) {
      double units = table.readUnitsSaved();
      saved.put(table, units);
      earned += (units - savedBefore.getOrDefault(table, 0.0)) * settings.budget();
    }
    savedBefore = saved;
    double credit = creditUnits + earned - spentHalfUnits.getAndSet(0) / 2.0;
    creditUnits = Math.min(MAX_CREDIT_UNITS, credit);
    if (credit >= 0.5 && clock.getAsLong() - offeredAt >= settings.interval().toNanos()) {
      armed.set(true);
    }
  }

  boolean isArmed() {
    return armed.get();
  }

  /** Audits this hit, if one is wanted and the budget covers it. */
  void offer(Lookup lookup, Entry entry) {
    if (!isArmed() || !armed.compareAndSet(true, false)) {
      return;
    }
    long now = clock.getAsLong();
    int cost = entry.halfUnits() * (lookup.consistent() ? 2 : 1);
    // An entry in an unsettled scope is allowed to be stale, for its short life.
    if (cost / 2.0 > creditUnits || doubts.covers(entry.token(), now)) {
      return;
    }
    offeredAt = now;
    spentHalfUnits.addAndGet(cost);
    var unused =
        backend
            .handle(lookup.fill(ReturnConsumedCapacity.NONE))
            .thenAccept(reply -> compare(lookup, entry, entry.age(now), reply));
  }

  private void compare(Lookup lookup, Entry entry, long age, Reply reply) {
    if (!reply.isOk()) {
      return;
    }
    Answer truth = Answer.of(reply, lookup.consistent());
    TableStats stats = lookup.key().table().stats();
    stats.spent(truth.spentHalfUnits());
    stats.audited.increment();
    if (!Bodies.same(entry.body(), truth.body())) {
      suspects.add(stats, entry, age);
      entries.drop(lookup.key(), entry);
    }
  }
}
