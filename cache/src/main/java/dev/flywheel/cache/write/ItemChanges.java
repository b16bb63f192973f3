package dev.flywheel.cache.write;

import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.coherence.Generation;
import dev.flywheel.cache.coherence.Generations;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.fill.HoleFills;
import dev.flywheel.cache.item.Entries;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.observe.Sizing;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.range.Certainty;
import dev.flywheel.cache.range.Change;
import dev.flywheel.cache.range.KeyHints;
import dev.flywheel.cache.range.RangeCache;
import dev.flywheel.cache.schema.CachedSource;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.stats.MissReason;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Brings the cache up to date with a change to one item: its entry, the rows of its table and
 * indexes, the exact pages that may hold it, and the peers.
 */
public final class ItemChanges {
  private final Entries entries;
  private final Coherence coherence;
  private final Generations generations;
  private final HoleFills holeFills;
  private final Sizing sizing;
  private final LongSupplier clock;

  public ItemChanges(
      Entries entries,
      Coherence coherence,
      HoleFills holeFills,
      Sizing sizing,
      LongSupplier clock) {
    this.sizing = sizing;
    this.entries = entries;
    this.coherence = coherence;
    this.generations = coherence.generations();
    this.holeFills = holeFills;
    this.clock = clock;
  }

  /** Starts on the changes of one write or record, whose holes are read together. */
  Batch batch(Caller cause) {
    return new Batch(cause);
  }

  /** The caller must {@link #release} the hold. */
  Hold hold(WrittenItem item) {
    long now = clock.getAsLong();
    Generation generation = generations.take(item.scope());
    return new Hold(
        item,
        generation,
        coherence.lifetime(item.scope(), generation, item.table().itemTerm(), now));
  }

  void release(Hold hold) {
    generations.release(hold.generation());
  }

  /**
   * Some changes. Closing it reads the holes that they left in collections which are being read.
   */
  final class Batch implements AutoCloseable {
    private final Caller cause;
    private final Map<CachedTable, Map<EntryKey, List<RangeCache>>> wanted = new HashMap<>();

    private Batch(Caller cause) {
      this.cause = cause;
    }

    /**
     * The write succeeded. Replies need not arrive in commit order: of two overlapping writes, the
     * one answered last may have committed first. So the image is known to be the item only if
     * nothing else changed the item while the write was under way.
     */
    void written(Hold hold, Image image) {
      WrittenItem item = hold.item();
      coherence.noteWrite(item.key().id());
      Generation next = image.known() ? generations.renew(hold.generation()) : null;
      if (next == null) {
        likely(item.table(), item.primaryKey(), item.key(), image, item.hints());
        return;
      }
      // A reload may have cut the lifetime while the write was under way.
      Lifetime lifetime = hold.lifetime().within(item.table().itemTerm());
      entries.put(item.key(), Entry.Content.ofItem(image.item()), next, lifetime, null);
      sizing.written(item.key().id());
      // An earlier write of unknown outcome may still land on top of this one.
      boolean lasts = !coherence.isUncertain(next, hold.lifetime().bornAt());
      Change change =
          new Change(
              item.key(),
              item.table().partitionKey(item.primaryKey()),
              lasts ? Certainty.KNOWN : Certainty.LIKELY,
              image.item(),
              item.hints(),
              false,
              hold.lifetime().bornAt(),
              next);
      spread(item.table(), change, false);
      generations.release(next);
    }

    /** The item is as the image shows it, unless the change had no lasting effect. */
    void likely(CachedTable table, Item primaryKey, EntryKey key, Image image, KeyHints hints) {
      coherence.history().note(key.id(), MissReason.WRITTEN_HERE);
      invalidate(key);
      spread(table, change(table, primaryKey, key, image, hints, false), false);
    }

    /** The write may have landed, or may land within the next minute. */
    void uncertain(WrittenItem item) {
      Entry last = entries.kept(item.key());
      if (last == null) {
        markUncertain(item.scope());
      } else {
        // It lacks no acknowledged write, so it may still stand in for a backend that fails.
        Generation next = coherence.renewUncertain(item.scope(), last.generation());
        if (next != null) {
          if (last.lifetime().isKept(last.lifetime().expiresAt())) {
            entries.put(last.in(next, last.lifetime().expiredBy(clock.getAsLong())));
          }
          generations.release(next);
        }
      }
      spread(
          item.table(),
          change(item.table(), item.primaryKey(), item.key(), Image.UNKNOWN, item.hints(), false),
          true);
    }

    /**
     * Someone else reports the item's new state, which may be old news. It is never stored, but
     * what says the same is spared: mostly that is our own write coming back.
     */
    void reported(CachedTable table, Item primaryKey, Image image) {
      EntryKey key = table.itemKey(primaryKey);
      Entry entry = image.known() ? entries.kept(key) : null;
      if (entry != null && ItemBytes.same(entry.item(), image.item())) {
        // Fills and writes under way must still learn that the item has changed.
        coherence.noteWrite(key.id());
        Generation next = generations.renew(entry.generation());
        if (next != null) {
          entries.put(entry.in(next, entry.lifetime()));
          generations.release(next);
        }
      } else {
        if (coherence.history().last(key.id(), table.scope()) != MissReason.WRITTEN_HERE) {
          // Otherwise we have written it and not read it since, and this is likely that write.
          coherence.history().note(key.id(), MissReason.WRITTEN_ELSEWHERE);
        }
        invalidate(key);
      }
      spread(
          table,
          change(table, primaryKey, key, image, KeyHints.anyChange(primaryKey), true),
          false);
    }

    /** A peer has written an item in a scope. It tells the other members itself. */
    void peerWrote(CachedTable table, long scope, long item) {
      for (CachedSource source : table.sources()) {
        EntryKey key = source.ranges().peerWrote(scope, item);
        if (key != null) {
          want(table, key, source);
        }
      }
    }

    /** Leaves the holes made so far to the queries that meet them. */
    void readNothingAhead() {
      wanted.clear();
    }

    @Override
    public void close() {
      wanted.forEach((table, items) -> holeFills.ahead(table, items, cause));
    }

    private void invalidate(EntryKey key) {
      coherence.noteWrite(key.id());
      generations.invalidate(key.id());
    }

    private Change change(
        CachedTable table,
        Item primaryKey,
        EntryKey key,
        Image image,
        KeyHints hints,
        boolean fromStream) {
      Certainty certainty = image.known() ? Certainty.LIKELY : Certainty.UNKNOWN;
      return new Change(
          key,
          table.partitionKey(primaryKey),
          certainty,
          image.item(),
          hints,
          fromStream,
          clock.getAsLong(),
          null);
    }

    /** Applies a change beyond the item's own entry. */
    private void spread(CachedTable table, Change change, boolean uncertain) {
      long item = change.key().id();
      Scope partition = table.scopeOf(change.partition());
      if (uncertain) {
        markUncertain(partition);
      }
      coherence.announce(Notice.Kind.WRITE, partition, item);
      for (CachedSource source : table.sources()) {
        if (source.isGlobalIndex() && (uncertain || coherence.hasPeers())) {
          for (Scope entered : source.ranges().scopesEntered(change)) {
            if (uncertain) {
              markUncertain(entered);
            }
            coherence.publish(Notice.Kind.WRITE, entered, item);
          }
        }
        // A local index shares the table's scope for scans.
        if (source.isGlobalIndex() || source.equals(table.base())) {
          if (uncertain) {
            markUncertain(source.scans());
          }
          coherence.announce(Notice.Kind.WRITE, source.scans(), 0);
          if (change.fromStream()
              && coherence.history().last(item, table.scope()) == MissReason.WRITTEN_ELSEWHERE) {
            coherence.history().note(source.scans().id(), MissReason.WRITTEN_ELSEWHERE);
          }
        }
        if (source.ranges().apply(change, !uncertain)) {
          want(table, change.key(), source);
        }
      }
    }

    private void markUncertain(Scope scope) {
      coherence.announce(Notice.Kind.UNCERTAIN, scope, Coherence.UNKNOWN_OUTCOME.toMillis());
    }

    private void want(CachedTable table, EntryKey key, CachedSource source) {
      wanted
          .computeIfAbsent(table, any -> new LinkedHashMap<>())
          .computeIfAbsent(key, any -> new ArrayList<>())
          .add(source.ranges());
    }
  }
}
