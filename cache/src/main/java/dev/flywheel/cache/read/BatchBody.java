package dev.flywheel.cache.read;

import dev.flywheel.cache.fill.Spending;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.JsonBytes;
import dev.flywheel.protocol.memory.HeapCost;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.request.BatchGetItemRequest.TableReads;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.result.Result;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** BatchGetItem's reply. */
final class BatchBody implements Body {
  private static final int MAX_BYTES = 16_000_000;
  private static final String FRAME = "{\"Responses\":{},\"UnprocessedKeys\":{}}";

  /** One key's item, which the table's projection has yet to be applied to. */
  private record Found(EntryKey key, @Nullable ItemBytes item) {}

  /** What there is for one of the request's tables. */
  static final class OfTable {
    private final TableReads reads;
    private final int keyCount;
    private final List<Found> found;
    private final List<ItemBytes> forwarded = new ArrayList<>();
    private final List<Item> unprocessed = new ArrayList<>();

    private OfTable(TableReads reads, int keyCount) {
      this.reads = reads;
      this.keyCount = keyCount;
      found = new ArrayList<>(keyCount);
    }

    void add(EntryKey key, @Nullable ItemBytes wholeItem) {
      found.add(new Found(key, wholeItem));
    }

    /** Adds what the backend answered to the client's own entry for this table. */
    void addForwarded(Result result) {
      forwarded.addAll(result.responses().getOrDefault(reads.tableName(), List.of()));
      unprocessed.addAll(result.unprocessedKeys(reads.tableName()));
    }

    void leaveUnprocessed(List<Item> keys) {
      unprocessed.addAll(keys);
    }

    /** Offers each unprocessed key to one who may {@link #add} it. Returns whether any was. */
    boolean answerUnprocessed(Predicate<Item> added) {
      return unprocessed.removeIf(added);
    }
  }

  private final List<OfTable> tables = new ArrayList<>();
  private boolean whole = true;

  OfTable table(TableReads reads, int keyCount) {
    OfTable table = new OfTable(reads, keyCount);
    tables.add(table);
    return table;
  }

  /** Whether no key has an answer. */
  boolean isEmpty() {
    for (OfTable table : tables) {
      if (table.unprocessed.size() != table.keyCount) {
        return false;
      }
    }
    return true;
  }

  @Override
  public long work() {
    long work = 0;
    for (OfTable table : tables) {
      for (Found one : table.found) {
        work +=
            one.item == null
                ? 0
                : one.item.length() / (table.reads.projection() == null ? COPY_SPEED : 1);
      }
    }
    return work;
  }

  @Override
  public boolean isWhole() {
    return whole;
  }

  @Override
  public byte[] render(Spending spending, MemoryBudget.Share room) {
    long expected = expectedLength();
    boolean allFits = expected <= MAX_BYTES && fits(expected, room);
    JsonBytes out =
        new JsonBytes(allFits ? (int) expected : 4096).append('{').field("Responses").append('{');
    for (OfTable table : tables) {
      out.field(table.reads.tableName()).append('[');
      for (ItemBytes item : table.forwarded) {
        item.writeTo(out.comma());
      }
      table.found.forEach(one -> write(table, one, out, room));
      out.append(']');
    }
    if (isEmpty()) {
      throw new DynamoException(ErrorType.THROTTLING, "There is no room for any item");
    }
    out.append('}').field("UnprocessedKeys").append('{');
    for (OfTable table : tables) {
      if (!table.unprocessed.isEmpty()) {
        // From the client's entry: a fill's has our ConsistentRead, and lacks the projection.
        out.field(table.reads.tableName()).append(table.reads.entryFor(table.unprocessed));
      }
    }
    out.append('}');
    if (spending.detail() != ReturnConsumedCapacity.NONE) {
      out.field("ConsumedCapacity").append('[');
      tables.forEach(table -> out.comma().append(spending.report(table.reads.tableName(), null)));
      out.append(']');
    }
    return out.append('}').toBytes();
  }

  /** Exact for whole items from the cache, which saves copying the whole reply once more. */
  private long expectedLength() {
    long length = (long) FRAME.length() + tables.size() - 1;
    for (OfTable table : tables) {
      long items = 0;
      for (Found one : table.found) {
        items += one.item == null || table.reads.projection() != null ? 0 : one.item.length() + 1;
      }
      length += table.reads.tableName().length() + "\"\":[]".length() + Math.max(0, items - 1);
    }
    return length;
  }

  /**
   * An item past DynamoDB's limit on a reply, or one that there is no room for, is left
   * unprocessed.
   */
  private void write(OfTable table, Found one, JsonBytes out, MemoryBudget.Share room) {
    if (one.item == null) {
      return;
    }
    if (out.length() + one.item.length() <= MAX_BYTES
        && fits(out.length() + one.item.length(), room)) {
      one.item.writeTo(out.comma(), table.reads.projection());
    } else {
      table.unprocessed.add(one.key.primaryKey());
      whole = false;
    }
  }

  private static boolean fits(long length, MemoryBudget.Share room) {
    try {
      room.growTo(length * HeapCost.COPIES_THROUGH_CACHE);
      return true;
    } catch (DynamoException noRoom) {
      return false;
    }
  }
}
