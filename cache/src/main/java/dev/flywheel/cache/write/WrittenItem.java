package dev.flywheel.cache.write;

import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.range.KeyHints;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.protocol.Footprint;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.PutItemRequest;
import dev.flywheel.protocol.request.UpdateItemRequest;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.value.Item;
import org.jspecify.annotations.Nullable;

/** One item of a write, once its table's schema has shown which it is. */
record WrittenItem(CachedTable table, Item primaryKey, EntryKey key, ItemWrite write) {
  /** Null if the target names no single item of this table. */
  static @Nullable WrittenItem of(CachedTable table, Footprint.Target target) {
    try {
      ItemWrite write = target.write().apply(table.schema().key());
      Item primaryKey = write.checkedKey(table.schema().key());
      return new WrittenItem(table, primaryKey, table.itemKey(primaryKey), write);
    } catch (DynamoException unproved) {
      return null;
    }
  }

  Scope scope() {
    return table.scopeOf(key);
  }

  KeyHints hints() {
    return KeyHints.of(write, primaryKey);
  }

  /** The item as a successful write leaves it, as far as the request and the reply show that. */
  Image after(@Nullable Reply withNewItem) {
    if (write instanceof PutItemRequest put) {
      return new Image(true, ItemBytes.of(put.item()));
    }
    if (!(write instanceof UpdateItemRequest update)) {
      return Image.ABSENT;
    }
    if (withNewItem == null || withNewItem.lacksBody()) {
      return Image.UNKNOWN;
    }
    try {
      ItemBytes item = withNewItem.result().item();
      if (item == null || item.attributeCount() == 0) {
        // An update that only removes leaves an absent item absent, and has nothing to return.
        return update.update().creates() ? Image.UNKNOWN : Image.ABSENT;
      }
      // Backends differ on whether an update that leaves only the key has made an item.
      return item.attributeCount() > primaryKey.attributes().size()
          ? new Image(true, item)
          : Image.UNKNOWN;
    } catch (DynamoException unreadable) {
      return Image.UNKNOWN;
    }
  }
}
