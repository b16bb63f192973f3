package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.Item;

/** DeleteItem, or one delete of a batch or a transaction. */
public record DeleteItemRequest(
    String tableName, Item key, Condition condition, WriteOptions options) implements ItemWrite {

  public static DeleteItemRequest parse(JsonNode json) {
    return read(new Parameters(json));
  }

  static DeleteItemRequest read(Parameters request) {
    String tableName = request.tableName();
    request.require("Key");
    WriteOptions options = WriteOptions.read(request, false);
    return new DeleteItemRequest(
        tableName, request.item("Key"), Expressions.onlyCondition(request), options);
  }

  @Override
  public Item checkedKey(KeySchema schema) {
    Keys.check(schema, key);
    return key;
  }
}
