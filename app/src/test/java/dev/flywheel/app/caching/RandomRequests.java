package dev.flywheel.app.caching;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded requests on two small tables, with so few keys that reads and writes keep meeting. */
final class RandomRequests {
  static final List<String> TABLES = List.of("first", "second");

  private static final List<List<String>> NUMBERS =
      List.of(
          List.of("1.5", "1.50", "+15e-1", "0.15E1"),
          List.of("0", "-0", "0.00", "0e5"),
          List.of("1000", "1e3", "01000", "1000.0"));

  private final SplittableRandom random;
  private final List<Request> reads = new ArrayList<>();
  private final String[] keyTypes = {"S", "S"};
  private int table;

  RandomRequests(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Drops a table, and makes it again with another type of partition key. */
  List<Request> recreate(int which) {
    table = which;
    keyTypes[which] = pick("S", "N", "B");
    String all = "'Projection':{'ProjectionType':'ALL'}";
    return List.of(
        request(Operation.DELETE_TABLE, name()),
        request(
            Operation.CREATE_TABLE,
            name(),
            "'BillingMode':'PAY_PER_REQUEST'",
            "'AttributeDefinitions':[%s,%s,%s,%s]"
                .formatted(
                    defined("pk", keyTypes[which]),
                    defined("sk", "N"),
                    defined("g", "N"),
                    defined("l", "B")),
            keySchema("pk", "sk"),
            "'LocalSecondaryIndexes':[{'IndexName':'byL',%s,'Projection':{'ProjectionType':'KEYS_ONLY'}}]"
                .formatted(keySchema("pk", "l")),
            "'GlobalSecondaryIndexes':[{'IndexName':'byG',%s,%s},{'IndexName':'inverted',%s,%s}]"
                .formatted(keySchema("g", "l"), all, keySchema("sk", "pk"), all)));
  }

  List<Request> next() {
    table = random.nextInt(TABLES.size());
    int draw = random.nextInt(400);
    if (draw == 0) {
      return recreate(table);
    }
    if (draw < 50) {
      return List.of(write());
    }
    if (draw < 300 && !reads.isEmpty()) {
      return List.of(reads.get(reads.size() - 1 - random.nextInt(Math.min(20, reads.size()))));
    }
    reads.add(read());
    return List.of(reads.get(reads.size() - 1));
  }

  private Request read() {
    return switch (random.nextInt(7)) {
      case 0, 1 -> request(Operation.GET_ITEM, name(), "'Key':" + key(), projection());
      case 2 ->
          request(
              Operation.BATCH_GET_ITEM,
              perTable(
                  () ->
                      object(
                          "'Keys':" + several(this::key),
                          projection(),
                          pick("", "", "", "'ConsistentRead':true"))));
      case 3 ->
          request(
              Operation.SCAN, name(), pick("", "'IndexName':'byG'", "'IndexName':'byL'"), page());
      case 4 -> query(pick("", "'IndexName':'byL'"), "pk", partitionKey());
      case 5 -> query("'IndexName':'byG'", "g", number());
      default -> query("'IndexName':'inverted'", "sk", number());
    };
  }

  private Request query(String index, String attribute, String value) {
    return request(
        Operation.QUERY,
        name(),
        index,
        "'KeyConditionExpression':'" + attribute + " = :k'",
        "'ExpressionAttributeValues':{':k':" + value + "}",
        pick("", "'ScanIndexForward':false"),
        page());
  }

  private String page() {
    return pick(
        "",
        "'Limit':1",
        "'Limit':2",
        "'Select':'COUNT'",
        "'FilterExpression':'attribute_exists(v)'",
        projection());
  }

  private String projection() {
    return pick(
        "",
        "",
        "",
        "'ProjectionExpression':'v, doc.a, doc.b[1]'",
        "'ProjectionExpression':'absent'",
        "'ProjectionExpression':'doc, doc.a'");
  }

  private Request write() {
    String condition = pick("", "", "'ConditionExpression':'attribute_exists(v)'");
    String old = pick("", "'ReturnValues':'ALL_OLD'");
    return switch (random.nextInt(10)) {
      case 0, 1, 2 -> request(Operation.PUT_ITEM, name(), "'Item':" + item(), condition, old);
      case 3 -> request(Operation.DELETE_ITEM, name(), "'Key':" + key(), condition, old);
      case 4, 5, 6 ->
          request(
              Operation.UPDATE_ITEM,
              update(),
              condition,
              "'ReturnValues':'"
                  + pick("NONE", "ALL_OLD", "ALL_NEW", "UPDATED_OLD", "UPDATED_NEW")
                  + "'");
      case 7 -> request(Operation.BATCH_WRITE_ITEM, perTable(() -> several(this::batchWrite)));
      case 8 -> request(Operation.TRANSACT_WRITE_ITEMS, "'TransactItems':" + several(this::action));
      default ->
          request(
              Operation.EXECUTE_STATEMENT,
              "'Statement':'%s WHERE pk = ? AND sk = ?'"
                  .formatted(
                      pick("DELETE FROM %s", "UPDATE %s SET g = 1.50", "UPDATE %s REMOVE v")
                          .formatted("\\\"" + TABLES.get(table) + "\\\"")),
              "'Parameters':[" + partitionKey() + "," + number() + "]");
    };
  }

  private String batchWrite() {
    return pick(
        "{'PutRequest':{'Item':" + item() + "}}", "{'DeleteRequest':{'Key':" + key() + "}}");
  }

  private String action() {
    table = random.nextInt(TABLES.size());
    String keyed = name() + ",'Key':" + key();
    return pick(
        "{'Put':{" + name() + ",'Item':" + item() + "}}",
        "{'Delete':{" + keyed + "}}",
        "{'Update':{" + update() + "}}",
        "{'ConditionCheck':{" + keyed + ",'ConditionExpression':'attribute_exists(pk)'}}");
  }

  private String update() {
    String expression =
        pick(
            "SET v = :n",
            "ADD v :n",
            "SET g = :n",
            "REMOVE g",
            "REMOVE v",
            "SET doc.a = :n REMOVE v",
            "REMOVE doc.b[0]",
            "REMOVE l");
    return "%s,'Key':%s,'UpdateExpression':'%s'".formatted(name(), key(), expression)
        + (expression.contains(":n") ? ",'ExpressionAttributeValues':{':n':" + number() + "}" : "");
  }

  private String item() {
    return object(
        keyAttributes(),
        pick("", "'g':" + number(), "'g':" + number()),
        pick("", "'l':" + binary(), "'l':" + binary(), "'l':" + binary()),
        pick("", "'v':" + number()),
        pick("", "'tags':{'NS':['2.0','1']}"),
        pick("", "'doc':{'M':{'a':%s,'b':{'L':[{'S':'é😀'},%s]}}}".formatted(number(), number())));
  }

  private String key() {
    return object(keyAttributes());
  }

  private String keyAttributes() {
    String pk = "'pk':" + partitionKey();
    String sk = "'sk':" + number();
    return pick(pk + "," + sk, sk + "," + pk);
  }

  private String partitionKey() {
    return switch (keyTypes[table]) {
      case "S" -> "{'S':'" + pick("1.5", "AA==", "é", "\\u00e9") + "'}";
      case "N" -> number();
      default -> binary();
    };
  }

  /** "AB==" is another spelling of "AA==": its last bits are padding. */
  private String binary() {
    return "{'B':'" + pick("AA==", "AB==", "/w==", "AAA=") + "'}";
  }

  private String number() {
    return "{'N':'"
        + pick(NUMBERS.get(random.nextInt(NUMBERS.size())).toArray(String[]::new))
        + "'}";
  }

  private String perTable(Supplier<String> entry) {
    List<String> entries = new ArrayList<>();
    for (int which : random.nextBoolean() ? List.of(table) : List.of(0, 1)) {
      table = which;
      entries.add("'" + TABLES.get(which) + "':" + entry.get());
    }
    return "'RequestItems':" + object(entries.toArray(String[]::new));
  }

  private String several(Supplier<String> element) {
    return Stream.generate(element)
        .limit(1 + random.nextInt(3))
        .collect(Collectors.joining(",", "[", "]"));
  }

  private String name() {
    return "'TableName':'" + TABLES.get(table) + "'";
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String defined(String name, String type) {
    return "{'AttributeName':'%s','AttributeType':'%s'}".formatted(name, type);
  }

  private static String keySchema(String partition, String sort) {
    return "'KeySchema':[{'AttributeName':'%s','KeyType':'HASH'},{'AttributeName':'%s','KeyType':'RANGE'}]"
        .formatted(partition, sort);
  }

  private static String object(String... fields) {
    return Stream.of(fields)
        .filter(field -> !field.isEmpty())
        .collect(Collectors.joining(",", "{", "}"));
  }

  private static Request request(Operation operation, String... fields) {
    return Request.of(operation, object(fields).replace('\'', '"').getBytes(UTF_8));
  }
}
