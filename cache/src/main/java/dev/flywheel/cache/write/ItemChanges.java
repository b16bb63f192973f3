package dev.flywheel.cache.write;

import dev.flywheel.cache.change.Change;
import dev.flywheel.cache.change.Stamp;
import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Generations;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.fill.HoleFills;
import dev.flywheel.cache.item.Entries;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.observe.History;
import dev.flywheel.cache.observe.Sizing;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.range.RangeCache;
import dev.flywheel.cache.schema.CachedSource;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.protocol.Caller;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings the cache up to date with a {@link Change} to one item: its entry, the rows of its table
 * and indexes, the exact pages that may hold it, and the peers.
 */
public final class ItemChanges {
  private final Entries entries;
  private final Coherence coherence;
  private final Generations generations;
  private final HoleFills holeFills;
  private final History history;
  private final Sizing sizing;
  private final LongSupplier clock;

  public ItemChanges(
      Entries entries,
      Coherence coherence,
      HoleFills holeFills,
      History history,
      Sizing sizing,
      LongSupplier clock) {
    this.entries = entries;
    this.coherence = coherence;
    this.generations = coherence.generations();
    this.holeFills = holeFills;
    this.history = history;
    this.sizing = sizing;
    this.clock = clock;
  }

  /** Call this before the write is sent, and {@link #release} the stamp afterwards. */
  Stamp stamp(WrittenItem item) {
    Lifetime longest = item.table().longestLifetime(clock.getAsLong());
    Generation generation = generations.take(item.scope());
    return new Stamp(generation, coherence.ofWrite(item.scope(), longest));
  }

  void release(Stamp stamp) {
    generations.release(stamp.generation());
  }

  /** Applies some changes to a table, and reads the holes that they leave in what is being read. */
  void apply(CachedTable table, List<Change> changes, Caller cause) {
    Map<EntryKey, List<RangeCache>> holes = new LinkedHashMap<>();
    changes.forEach(change -> apply(table, change, holes));
    if (!holes.isEmpty()) {
      holeFills.ahead(table, holes, cause);
    }
  }

  private void apply(CachedTable table, Change change, Map<EntryKey, List<RangeCache>> holes) {
    history.changed(change, table);
    long item = change.key().id();
    if (change.source() == Change.Source.UNCONFIRMED_WRITE) {
      coherence.noteUnknownOutcome(new Scope(item, table.scope()));
    } else {
      coherence.noteWrite(item);
    }

    // Fills and writes under way learn of the change as the item's generation ends. An entry goes
    // on into the next only if no other change has ended it first: replies need not arrive in
    // commit order, so of two overlapping writes, the one answered last may have committed first.
    Entry entry = entryAfter(table, change);
    Generation next = entry == null ? null : generations.renew(entry.generation());
    Stamp trusted = null;
    if (entry == null) {
      generations.invalidate(item);
    } else if (next != null) {
      entries.put(entry.in(next, entry.lifetime()));
      if (change.stamp() != null) {
        trusted = new Stamp(next, change.stamp().lifetime());
        sizing.written(item);
      }
    }

    if (change.key() instanceof Change.WholeKey key) {
      announce(table, change, key);
    }
    for (CachedSource source : table.sources()) {
      EntryKey hole = source.ranges().apply(change.stamped(trusted));
      if (hole != null && change.source() != Change.Source.OPERATOR) {
        holes.computeIfAbsent(hole, any -> new ArrayList<>()).add(source.ranges());
      }
    }
    if (next != null) {
      generations.release(next);
    }
  }

  /** The entry that the item may have after the change, in the generation that it rests on. */
  private @Nullable Entry entryAfter(CachedTable table, Change change) {
    if (!(change.key() instanceof Change.WholeKey key)) {
      return null;
    }
    Stamp stamp = change.stamp();
    if (stamp != null) {
      // A reload may have cut the lifetime while the write was under way.
      Lifetime lifetime = stamp.lifetime().and(table.longestLifetime(stamp.lifetime().bornAt()));
      Entry.Content content = Entry.Content.ofItem(change.image().item());
      return entries.create(key.item(), content, stamp.generation(), lifetime);
    }
    Entry held = entries.kept(key.item());
    if (held != null && change.source() == Change.Source.UNCONFIRMED_WRITE) {
      // It lacks no acknowledged write, so it may still stand in for a backend that fails.
      return held.in(held.generation(), held.lifetime().expiredBy(clock.getAsLong()));
    }
    return held != null && change.image().is(held.item()) ? held : null;
  }

  /** Invalidates the exact pages that may hold the item, and tells the peers where it may be. */
  private void announce(CachedTable table, Change change, Change.WholeKey key) {
    boolean unconfirmed = change.source() == Change.Source.UNCONFIRMED_WRITE;
    announce(table.scopeOf(key.partition()), key.id(), unconfirmed);
    announce(table.base().scans(), 0, unconfirmed); // A local index shares the table's scopes.
    for (CachedSource index : table.sources()) {
      if (index.isGlobalIndex()) {
        announce(index.scans(), 0, unconfirmed);
        if (unconfirmed || coherence.hasPeers()) {
          for (Scope entered : index.ranges().scopesEntered(change, key)) {
            if (unconfirmed) {
              coherence.noteUnknownOutcome(entered);
            }
            coherence.publish(Notice.Kind.WRITE, entered, key.id());
          }
        }
      }
    }
  }

  private void announce(Scope scope, long item, boolean unconfirmed) {
    if (unconfirmed) {
      coherence.noteUnknownOutcome(scope);
    }
    coherence.announce(Notice.Kind.WRITE, scope, item);
  }
}
