package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.Update;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.Item;
import java.util.List;
import java.util.Set;

/** UpdateItem, or one update of a transaction. */
public record UpdateItemRequest(
    String tableName, Item key, Update update, Condition condition, WriteOptions options)
    implements ItemWrite {

  public static UpdateItemRequest parse(JsonNode json) {
    return read(new Parameters(json));
  }

  static UpdateItemRequest read(Parameters request) {
    String tableName = request.tableName();
    request.require("Key");
    WriteOptions options = WriteOptions.read(request, true);
    Item key = request.item("Key");
    Expressions expressions =
        new Expressions(
            request,
            List.of(Expressions.UPDATE, Expressions.CONDITION),
            List.of("AttributeUpdates", "Expected", "ConditionalOperator"));
    Update update = expressions.update();
    Condition condition = expressions.condition();
    expressions.finish();
    return new UpdateItemRequest(tableName, key, update, condition, options);
  }

  /** The top-level attributes that the update may set, change or remove. */
  public Set<String> touchedAttributes() {
    return update.targets().attributes();
  }

  @Override
  public Item checkedKey(KeySchema schema) {
    Keys.check(schema, key);
    for (String name : key.attributes().keySet()) {
      if (touchedAttributes().contains(name)) {
        throw DynamoException.invalidParameter(
            "Cannot update attribute " + name + ". This attribute is part of the key");
      }
    }
    return key;
  }
}
