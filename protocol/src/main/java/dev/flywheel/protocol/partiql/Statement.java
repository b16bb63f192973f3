package dev.flywheel.protocol.partiql;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.ConditionFunction;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.Update;
import dev.flywheel.protocol.request.ConditionCheck;
import dev.flywheel.protocol.request.DeleteItemRequest;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.PutItemRequest;
import dev.flywheel.protocol.request.Reporting;
import dev.flywheel.protocol.request.ReturnValues;
import dev.flywheel.protocol.request.UpdateItemRequest;
import dev.flywheel.protocol.request.WriteOptions;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A PartiQL statement, with its parameters filled in, as the trees that expressions use. */
public sealed interface Statement {
  int MAX_LENGTH = 8192;

  /** Throws {@link DynamoException} if the statement is malformed. */
  static Statement parse(String text, List<AttributeValue> parameters) {
    return StatementParser.parse(text, parameters);
  }

  /** A name or an ARN, as the statement spells it. */
  String tableName();

  /** Whether it can change an item. */
  default boolean writes() {
    return !(this instanceof SelectFrom || this instanceof Exists);
  }

  /**
   * The statement as an action on one item.
   *
   * @throws DynamoException if it names no single item of this schema, or is a SELECT
   */
  ItemWrite toWrite(KeySchema schema, boolean oldItemOnFailure);

  /** The primary key of the one item that it can change, or null if that is not proved. */
  default @Nullable Item writtenKey(KeySchema schema) {
    try {
      return toWrite(schema, false).checkedKey(schema);
    } catch (DynamoException unproved) {
      return null;
    }
  }

  /** One key of an ORDER BY clause. */
  record Ordering(String attribute, boolean ascending) {}

  /**
   * SELECT.
   *
   * @param columns empty for {@code *}
   */
  record SelectFrom(
      String tableName,
      @Nullable String indexName,
      List<DocumentPath> columns,
      Condition where,
      List<Ordering> orderBy)
      implements Statement {

    @Override
    public ItemWrite toWrite(KeySchema schema, boolean oldItemOnFailure) {
      throw DynamoException.validation("A SELECT statement cannot be mixed with writes");
    }

    /** The columns of an item. A nested path gives a column named after its last steps. */
    public Item project(Item item) {
      if (columns.isEmpty()) {
        return item;
      }
      Map<String, AttributeValue> row = new LinkedHashMap<>();
      for (DocumentPath column : columns) {
        AttributeValue value = column.evaluate(item);
        if (value != null) {
          String name = "";
          for (DocumentPath.Step step : column.steps()) {
            name = step instanceof DocumentPath.Name ? step.toString() : name + step;
          }
          row.put(name, value);
        }
      }
      return new Item(row);
    }
  }

  /** INSERT, which never replaces an item. */
  record InsertInto(String tableName, Item item) implements Statement {
    @Override
    public ItemWrite toWrite(KeySchema schema, boolean oldItemOnFailure) {
      Condition absent = ConditionFunction.ATTRIBUTE_NOT_EXISTS.of(firstKey(schema));
      return new PutItemRequest(
          tableName, item, absent, options(ReturnValues.NONE, oldItemOnFailure));
    }
  }

  /** UPDATE, which never creates an item. */
  record UpdateWhere(String tableName, Update update, Condition where, ReturnValues returning)
      implements Statement {
    @Override
    public ItemWrite toWrite(KeySchema schema, boolean oldItemOnFailure) {
      return new UpdateItemRequest(
          tableName,
          Where.requireKey(where, schema),
          update,
          where,
          options(returning, oldItemOnFailure));
    }
  }

  /** DELETE. Its condition does not apply to an item that is already absent. */
  record DeleteFrom(String tableName, Condition where, ReturnValues returning)
      implements Statement {
    @Override
    public ItemWrite toWrite(KeySchema schema, boolean oldItemOnFailure) {
      Condition absent = ConditionFunction.ATTRIBUTE_NOT_EXISTS.of(firstKey(schema));
      return new DeleteItemRequest(
          tableName,
          Where.requireKey(where, schema),
          Condition.anyOf(List.of(absent, where)),
          options(returning, oldItemOnFailure));
    }
  }

  /** {@code EXISTS(SELECT ...)}, a transaction's condition check. */
  record Exists(String tableName, Condition where) implements Statement {
    @Override
    public ItemWrite toWrite(KeySchema schema, boolean oldItemOnFailure) {
      return new ConditionCheck(
          tableName,
          Where.requireKey(where, schema),
          where,
          options(ReturnValues.NONE, oldItemOnFailure));
    }
  }

  private static DocumentPath firstKey(KeySchema schema) {
    return DocumentPath.of(schema.partition().get(0).name());
  }

  private static WriteOptions options(ReturnValues returning, boolean oldItemOnFailure) {
    return new WriteOptions(returning, oldItemOnFailure, Reporting.NOTHING);
  }
}
