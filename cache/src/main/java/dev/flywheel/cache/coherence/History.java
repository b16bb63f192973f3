package dev.flywheel.cache.coherence;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.stats.MissReason;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * The last thing that happened to each item, partition and table, in fixed memory, to say why a
 * read missed. Nothing else depends on it: it forgets, and its updates race.
 */
public final class History {
  private static final int TABLE_SLOTS = 1024;
  private static final List<MissReason> REASONS = List.of(MissReason.values());

  // A slot holds half of an id, the number of events on whole tables so far, and a reason.
  private static final long ID_BITS = 0xffff_ffff_0000_0000L;
  private static final int REASON_BITS = 4;
  private static final int STORED = (1 << REASON_BITS) - 1;

  private final AtomicLongArray keys;
  private final AtomicLongArray tables = new AtomicLongArray(TABLE_SLOTS);
  private final AtomicInteger tableEvents = new AtomicInteger(1);

  /** Takes at most this much heap. */
  History(long bytes) {
    long slots = Math.max(256, Math.min(1 << 24, bytes / Long.BYTES));
    keys = new AtomicLongArray(Integer.highestOneBit((int) slots));
  }

  /** Notes why the next read of an item, a page or a partition may miss. */
  public void note(long id, MissReason reason) {
    put(keys, id, tableEvents.get(), REASONS.indexOf(reason));
  }

  /** Notes that it is in the cache. */
  public void stored(long id) {
    put(keys, id, tableEvents.get(), STORED);
  }

  /** Notes what a notice invalidates, given the reason that stands for its sender's writes. */
  void note(Notice notice, MissReason written) {
    boolean whole = notice.scope() == notice.table();
    switch (notice.kind()) {
      case WRITE, UNCERTAIN -> {
        MissReason reason = notice.kind() == Notice.Kind.WRITE ? written : MissReason.UNCERTAIN;
        if (whole) {
          noteWhole(notice.table(), reason);
        } else if (reason != MissReason.WRITTEN_HERE || notice.argument() == 0) {
          note(notice.scope(), reason); // Our own writes to a partition leave its ranges in place.
        }
      }
      case INVALIDATE, REDEFINE, SWITCH_OFF -> noteWhole(notice.table(), MissReason.FLUSHED);
      case SWITCH_ON, SCHEMA -> {}
    }
  }

  /** Notes that all of a table, or everything, has been invalidated. */
  void noteWhole(long table, MissReason reason) {
    put(tables, table, tableEvents.incrementAndGet(), REASONS.indexOf(reason));
  }

  /** What last happened to it, or to its table. Null if it was stored, and nothing since. */
  public @Nullable MissReason last(long id, Scope table) {
    int latest = get(keys, id);
    if (latest == 0) {
      return MissReason.NEVER_SEEN;
    }
    for (Scope whole : List.of(table.tableName(), Scope.EVERYTHING)) {
      int event = get(tables, whole.id());
      boolean later = (event | STORED) - (latest | STORED) > 0;
      latest =
          event != 0 && later && (latest & STORED) != REASONS.indexOf(MissReason.NOT_WORTH_FILLING)
              ? event
              : latest;
    }
    return (latest & STORED) == STORED ? null : REASONS.get(latest & STORED);
  }

  long heapBytes() {
    return (long) keys.length() * Long.BYTES;
  }

  private static void put(AtomicLongArray slots, long id, int events, int reason) {
    int slot = (int) id & (slots.length() - 1);
    long value = (id & ID_BITS) | Integer.toUnsignedLong(events << REASON_BITS | reason);
    if (slots.getOpaque(slot) != value) {
      slots.setOpaque(slot, value);
    }
  }

  /** Zero if the slot is empty, or another's. */
  private static int get(AtomicLongArray slots, long id) {
    long value = slots.getOpaque((int) id & (slots.length() - 1));
    return (value & ID_BITS) == (id & ID_BITS) ? (int) value : 0;
  }
}
