package dev.flywheel.tools.client;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import java.util.List;

/** Builds the bodies of requests to one {@link ScratchTable}. */
public record Requests(String table) {
  /** The partition key, a string. */
  public static final String PARTITION = "pk";

  /** The sort key, a number. */
  public static final String SORT = "sk";

  /** The global index's partition key, a string, and that index's name. */
  public static final String GLOBAL = "gk1";

  /** The local index's sort key, a string, and that index's name. */
  public static final String LOCAL = "lk1";

  /**
   * The name of a global index with the partition key {@link #GLOBAL}, sorted by {@link #SCORE}.
   */
  public static final String BY_SCORE = "by-score";

  /** That index's sort key, a number. */
  public static final String SCORE = "score";

  /** The string key, and the name, of a global index that has no sort key. */
  public static final String UNSORTED = "gk2";

  /** The one attribute that the unsorted index holds beside the keys. */
  public static final String VERSION = "ver";

  public static ObjectNode string(String value) {
    return Json.object().put("S", value);
  }

  public static ObjectNode number(long value) {
    return Json.object().put("N", Long.toString(value));
  }

  public static ObjectNode key(String partition, long sort) {
    ObjectNode key = Json.object();
    key.set(PARTITION, string(partition));
    return key.set(SORT, number(sort));
  }

  /** Gives an item the attribute {@code payload}, so that its JSON takes this many bytes. */
  public static ObjectNode padded(ObjectNode item, int bytes) {
    int bare = Json.bytes(item.set("payload", string(""))).length;
    return item.set("payload", string("x".repeat(Math.max(0, bytes - bare))));
  }

  /** Defines a placeholder for a value. */
  public static ObjectNode bind(ObjectNode request, String placeholder, ObjectNode value) {
    request.withObjectProperty("ExpressionAttributeValues").set(placeholder, value);
    return request;
  }

  public static ObjectNode putRequest(ObjectNode item) {
    return wrap("PutRequest", wrap("Item", item));
  }

  public static ObjectNode deleteRequest(ObjectNode key) {
    return wrap("DeleteRequest", wrap("Key", key));
  }

  public static ObjectNode wrap(String field, ObjectNode value) {
    return Json.object().set(field, value);
  }

  /** A transaction, of actions such as {@code wrap("Put", put(item))}. */
  public static ObjectNode transaction(List<ObjectNode> actions) {
    return Json.object().set("TransactItems", Json.array().addAll(actions));
  }

  /** A body that only names the table, as for Scan. */
  public ObjectNode onTable() {
    return Json.object().put("TableName", table);
  }

  /** For GetItem or DeleteItem. */
  public ObjectNode onKey(ObjectNode key) {
    return onTable().set("Key", key);
  }

  public ObjectNode put(ObjectNode item) {
    return onTable().set("Item", item);
  }

  public ObjectNode update(ObjectNode key, String expression) {
    return onKey(key).put("UpdateExpression", expression);
  }

  public ObjectNode query(String partition) {
    return keyCondition(PARTITION + " = :p", partition);
  }

  public ObjectNode queryGlobal(String partition) {
    return keyCondition(GLOBAL + " = :p", partition).put("IndexName", GLOBAL);
  }

  public ObjectNode queryByScore(String partition) {
    return queryGlobal(partition).put("IndexName", BY_SCORE);
  }

  public ObjectNode queryUnsorted(String partition) {
    return keyCondition(UNSORTED + " = :p", partition).put("IndexName", UNSORTED);
  }

  /** Adds a condition on the sort key to a query. */
  public static ObjectNode narrow(ObjectNode query, String condition) {
    String expression = query.path("KeyConditionExpression").asText();
    return query.put("KeyConditionExpression", expression + " AND " + condition);
  }

  public ObjectNode queryLocal(String partition) {
    return query(partition).put("IndexName", LOCAL);
  }

  public ObjectNode batchGet(List<ObjectNode> keys) {
    return wrap("RequestItems", wrap(table, Json.object().set("Keys", Json.array().addAll(keys))));
  }

  /** A batch of {@link #putRequest}s and {@link #deleteRequest}s. */
  public ObjectNode batchWrite(List<ObjectNode> writes) {
    ArrayNode entries = Json.array().addAll(writes);
    return wrap("RequestItems", Json.object().set(table, entries));
  }

  private ObjectNode keyCondition(String expression, String partition) {
    return bind(onTable().put("KeyConditionExpression", expression), ":p", string(partition));
  }
}
