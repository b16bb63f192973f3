package dev.flywheel.cache.shadow;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.flywheel.cache.change.KeyHints;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.PutItemRequest;
import dev.flywheel.protocol.request.UpdateItemRequest;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The items that replies and writes have lately shown, from which the model answers what no reply
 * does. An item that it has to guess carries a mark, and is never compared with the backend.
 */
final class SeenItems {
  /** No attribute of DynamoDB's has the empty name. */
  private static final String GUESSED = "";

  private record Key(String table, Item primaryKey) {}

  /** An item, or its absence, and how many of our writes to it a stream has yet to report. */
  private record Seen(@Nullable ItemBytes item, int unreported) {}

  private final Cache<Key, Seen> items;
  private volatile long typicalSize;

  SeenItems(long maxBytes) {
    items =
        Caffeine.newBuilder()
            .maximumWeight(maxBytes)
            .weigher((Key key, Seen seen) -> 500 + (seen.item == null ? 0 : seen.item.heapBytes()))
            .executor(Runnable::run)
            .build();
  }

  static boolean isGuessed(ItemBytes item) {
    return item.retain(GUESSED::equals).attributeCount() > 0;
  }

  static ItemBytes guess(Item item) {
    Map<String, AttributeValue> marked = new LinkedHashMap<>(item.attributes());
    marked.put(GUESSED, new AttributeValue.Null());
    return ItemBytes.of(new Item(marked));
  }

  /** Notes a whole item, or that it is absent. */
  void note(TableSchema table, Item primaryKey, @Nullable ItemBytes item) {
    note(table, primaryKey, item, 0);
  }

  /**
   * Notes a stream's record, and returns the item as the cache should hear of it. A live cache
   * would find that the record of its own write equals what it holds, so that stands in for our
   * guess.
   */
  @Nullable ItemBytes reported(TableSchema table, Item primaryKey, @Nullable ItemBytes item) {
    Seen seen = items.getIfPresent(new Key(table.name(), primaryKey));
    boolean own = seen != null && seen.unreported > 0;
    ItemBytes heard =
        seen != null && own && seen.item != null && isGuessed(seen.item) ? seen.item : item;
    note(table, primaryKey, heard, own ? -1 : 0);
    return heard;
  }

  /** The item may have changed in a way that we have not seen. */
  void changedUnseen(TableSchema table, Item primaryKey) {
    ItemBytes last = find(table, primaryKey);
    note(table, primaryKey, guess(last == null ? primaryKey : last.decode()));
  }

  private void note(
      TableSchema table, Item primaryKey, @Nullable ItemBytes item, int moreUnreported) {
    items
        .asMap()
        .compute(
            new Key(table.name(), primaryKey),
            (key, last) -> new Seen(item, moreUnreported + (last == null ? 0 : last.unreported)));
    if (item != null) {
      long typical = typicalSize;
      typicalSize = typical == 0 ? item.size() : typical + (item.size() - typical) / 8;
    }
  }

  /** What the item is likely to be. One that was never seen is taken to hold just its key. */
  @Nullable ItemBytes find(TableSchema table, Item primaryKey) {
    Seen seen = items.getIfPresent(new Key(table.name(), primaryKey));
    return seen == null ? guess(primaryKey) : seen.item;
  }

  /** Notes what a successful write is likely to have made of its item, and returns that. */
  @Nullable ItemBytes written(TableSchema table, ItemWrite write) {
    Item primaryKey = write.checkedKey(table.key());
    ItemBytes after = null;
    if (write instanceof PutItemRequest put) {
      after = ItemBytes.of(put.item());
    } else if (write instanceof UpdateItemRequest update) {
      ItemBytes before = find(table, primaryKey);
      after = guess(updated(update, before == null ? primaryKey : before.decode()));
    }
    note(table, primaryKey, after, 1);
    return after;
  }

  /** The size of a whole item, going by those seen lately. Zero if none has been. */
  long typicalSize() {
    return typicalSize;
  }

  private static Item updated(UpdateItemRequest update, Item before) {
    try {
      return update.update().apply(before);
    } catch (DynamoException needsWhatWeNeverSaw) {
      Map<String, AttributeValue> known = new LinkedHashMap<>(before.attributes());
      known.putAll(KeyHints.of(update, update.key()).values().attributes());
      return new Item(known);
    }
  }
}
