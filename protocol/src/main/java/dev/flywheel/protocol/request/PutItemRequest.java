package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ItemLimits;

/** PutItem, or one put of a batch or a transaction. */
public record PutItemRequest(String tableName, Item item, Condition condition, WriteOptions options)
    implements ItemWrite {

  public static PutItemRequest parse(JsonNode json) {
    return read(new Parameters(json));
  }

  static PutItemRequest read(Parameters request) {
    String tableName = request.tableName();
    request.require("Item");
    WriteOptions options = WriteOptions.read(request, false);
    Item item = ItemLimits.check(request.item("Item"));
    return new PutItemRequest(tableName, item, Expressions.onlyCondition(request), options);
  }

  @Override
  public Item checkedKey(KeySchema schema) {
    return Keys.ofItem(schema, item);
  }
}
