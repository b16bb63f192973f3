package dev.flywheel.cache.read;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.entry.EntryKey;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.List;

/** One thing that a valid read needs: where its entry is, and how to fill it. */
sealed interface Lookup {
  EntryKey key();

  Scope scope();

  /**
   * Whether the fill is strongly consistent. An eventually consistent one just after a write could
   * bring back the old item and pin it for minutes, so it is wherever the backend allows.
   */
  boolean consistent();

  Operation operation();

  /** The fill's parameters but those for consistency and capacity, in a tree of their own. */
  ObjectNode parameters();

  /** The fill. It always asks what it cost, which the savings are net of. */
  default Request fill(ReturnConsumedCapacity asked) {
    boolean detailed = asked == ReturnConsumedCapacity.INDEXES;
    return Request.of(
        operation(),
        parameters()
            .put("ConsistentRead", consistent())
            .put("ReturnConsumedCapacity", detailed ? "INDEXES" : "TOTAL"));
  }

  /** A whole item, from which any projection can be made. */
  record OfItem(EntryKey key, String tableName, Item primaryKey, List<Scalar> values)
      implements Lookup {
    /** Throws {@code DynamoException} if the key does not fit the table. */
    static OfItem of(CachedTable table, String tableName, Item primaryKey) {
      List<Scalar> values = Keys.check(table.schema().key(), primaryKey);
      return new OfItem(EntryKey.item(table, values), tableName, primaryKey, values);
    }

    @Override
    public Scope scope() {
      return key.table().scope().item(values);
    }

    @Override
    public boolean consistent() {
      return true;
    }

    @Override
    public Operation operation() {
      return Operation.GET_ITEM;
    }

    @Override
    public ObjectNode parameters() {
      return Json.object().put("TableName", tableName).set("Key", ValueJson.write(primaryKey));
    }
  }

  /** One page of a Query or a Scan. */
  record OfPage(EntryKey key, Scope scope, boolean consistent, Request request) implements Lookup {
    @Override
    public Operation operation() {
      return request.operation();
    }

    @Override
    public ObjectNode parameters() {
      return Json.object().setAll(request.json());
    }
  }
}
