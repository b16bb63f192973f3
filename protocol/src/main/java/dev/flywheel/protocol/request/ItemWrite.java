package dev.flywheel.protocol.request;

import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.value.Item;

/** A conditional action on one item: alone, in a batch or a transaction, or from a statement. */
public sealed interface ItemWrite
    permits PutItemRequest, UpdateItemRequest, DeleteItemRequest, ConditionCheck {
  /** A name or an ARN, as the client spelled it. */
  String tableName();

  /** {@link Condition#always} where the client gave none. */
  Condition condition();

  WriteOptions options();

  /**
   * The item's primary key. Throws {@link DynamoException} if the write does not fit the schema.
   */
  Item checkedKey(KeySchema schema);

  default ReturnValues returnValues() {
    return options().returnValues();
  }
}
