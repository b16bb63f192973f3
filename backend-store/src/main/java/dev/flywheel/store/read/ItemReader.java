package dev.flywheel.store.read;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.capacity.CapacityUnits;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.disk.Rows;
import dev.flywheel.store.partition.Access;
import dev.flywheel.store.partition.HashRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one item whose table has been found and whose key has been checked. */
public record ItemReader(String tableName, Table table, Item key) {
  /** Throws {@link DynamoException} if there is no such table, or the key does not fit it. */
  public static ItemReader of(Catalog catalog, Meter meter, String tableName, Item key) {
    Table table = meter.table(catalog, tableName);
    Keys.check(table.key(), key);
    return new ItemReader(tableName, table, key);
  }

  public static boolean anyShareAnItem(List<ItemReader> readers) {
    return readers.stream().map(r -> List.of(r.table, r.key)).distinct().count() < readers.size();
  }

  /** Reads the item and charges for it, a multiple of the usual units for a transaction. */
  public @Nullable Item read(Rows rows, Meter meter, boolean consistent, int costFactor) {
    byte[] rowKey = table.rowKey(key);
    int slot = HashRange.slotOf(rowKey);
    meter.admit(Access.READ, table, null, slot);
    Item item = rows.item(rowKey);
    if (item != null) {
      meter.hold(item);
    }
    double units = CapacityUnits.read(item == null ? 0 : item.size(), consistent);
    meter.charge(Access.READ, tableName, table, null, slot, costFactor * units);
    return item;
  }

  /** An item as a reply holds it. */
  public static ObjectNode render(Item item, @Nullable Projection projection) {
    return ValueJson.write(projection == null ? item : projection.apply(item));
  }
}
