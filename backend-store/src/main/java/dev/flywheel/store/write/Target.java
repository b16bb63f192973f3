package dev.flywheel.store.write;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.Update;
import dev.flywheel.protocol.request.DeleteItemRequest;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.PutItemRequest;
import dev.flywheel.protocol.request.UpdateItemRequest;
import dev.flywheel.protocol.request.WriteOptions;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ItemLimits;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.partition.HashRange;
import dev.flywheel.store.partition.Partition;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A write whose table has been found and whose key has been checked. */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared with equals.
public record Target(ItemWrite write, Table table, Item key, byte[] rowKey) {
  /** Throws {@link DynamoException} if the write does not fit the table. */
  public static Target of(Table table, ItemWrite write) {
    Item key = write.checkedKey(table.key());
    if (write instanceof PutItemRequest put) {
      for (IndexDefinition index : table.definition().indexes()) {
        Keys.checkIndexed(index.name(), index.key(), put.item());
      }
    }
    return new Target(write, table, key, table.rowKey(key));
  }

  /** For a change that the store makes itself, whose item {@link Commit#addUnmetered} is given. */
  public static Target ofKey(Table table, Item key) {
    return of(
        table, new DeleteItemRequest(table.name(), key, Condition.always(), WriteOptions.NONE));
  }

  public static boolean anyShareAnItem(List<Target> targets) {
    return targets.stream().map(t -> ByteBuffer.wrap(t.rowKey)).distinct().count() < targets.size();
  }

  public int slot() {
    return HashRange.slotOf(rowKey);
  }

  Partition partition() {
    return table.partitionAt(slot());
  }

  /** The item as the write leaves it. Throws {@link DynamoException} if the write is refused. */
  @Nullable Item applyTo(@Nullable Item before) {
    if (!write.condition().test(before == null ? Item.EMPTY : before)) {
      DynamoException failed =
          new DynamoException(ErrorType.CONDITIONAL_CHECK_FAILED, "The conditional request failed");
      throw before != null && write.options().oldItemOnFailure()
          ? failed.with("Item", ValueJson.write(before))
          : failed;
    }
    if (write instanceof PutItemRequest put) {
      return put.item();
    }
    if (write instanceof UpdateItemRequest update) {
      return updated(update.update(), before);
    }
    return write instanceof DeleteItemRequest ? null : before;
  }

  private @Nullable Item updated(Update update, @Nullable Item before) {
    if (before == null && !update.creates()) {
      return null;
    }
    Item after = update.apply(before == null ? key : before);
    if (!ItemLimits.fits(after)) {
      throw Update.itemTooLarge();
    }
    ItemLimits.checkShape(after);
    for (IndexDefinition index : table.definition().indexes()) {
      // An item older than the index may hold an invalid key, which an update can leave alone.
      if (before == null || !index.key().keyOf(after).equals(index.key().keyOf(before))) {
        Keys.checkIndexed(index.name(), index.key(), after);
      }
    }
    return after;
  }
}
