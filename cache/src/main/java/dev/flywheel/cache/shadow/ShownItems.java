package dev.flywheel.cache.shadow;

import dev.flywheel.protocol.Call;
import dev.flywheel.protocol.request.BatchGetItemRequest.TableReads;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.result.Result;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads off a client's GetItem or BatchGetItem what it shows of one table's items. */
final class ShownItems {
  private ShownItems() {}

  /** Each key's item, or that it is absent. A projected item is a guess at the whole one. */
  static Map<Item, Optional<ItemBytes>> of(TableSchema table, Call asked, Result shown) {
    Map<Item, Optional<ItemBytes>> items = new HashMap<>();
    if (asked instanceof Call.GetItem one) {
      Item key = one.get().key();
      items.put(
          key,
          Optional.ofNullable(shown.item())
              .map(item -> one.get().projection() == null ? item : guess(key, item)));
    } else if (asked instanceof Call.BatchGetItem many) {
      for (TableReads reads : many.batch().tables()) {
        // Projected items may lack their keys, and then cannot be told apart.
        if (reads.tableName().equals(table.name()) && reads.projection() == null) {
          reads.keys().forEach(key -> items.put(key, Optional.empty()));
          items.keySet().removeAll(shown.unprocessedKeys(table.name()));
          for (ItemBytes item : shown.responses().getOrDefault(table.name(), List.of())) {
            items.put(item.decode(table.key()::has), Optional.of(item));
          }
        }
      }
    }
    return items;
  }

  private static ItemBytes guess(Item key, ItemBytes projected) {
    Map<String, AttributeValue> known = new LinkedHashMap<>(projected.decode().attributes());
    known.putAll(key.attributes());
    return SeenItems.guess(new Item(known));
  }
}
