package dev.flywheel.protocol.request;

import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.Item;

/** A transaction's action that tests an item and changes nothing. */
public record ConditionCheck(String tableName, Item key, Condition condition, WriteOptions options)
    implements ItemWrite {

  static ConditionCheck read(Parameters request) {
    request.require(Expressions.CONDITION);
    DeleteItemRequest same = DeleteItemRequest.read(request);
    return new ConditionCheck(same.tableName(), same.key(), same.condition(), same.options());
  }

  @Override
  public Item checkedKey(KeySchema schema) {
    Keys.check(schema, key);
    return key;
  }
}
