package dev.flywheel.store;

import static dev.flywheel.protocol.Operation.CREATE_TABLE;
import static dev.flywheel.protocol.Operation.DESCRIBE_STREAM;
import static dev.flywheel.protocol.Operation.DESCRIBE_TABLE;
import static dev.flywheel.protocol.Operation.GET_ITEM;
import static dev.flywheel.protocol.Operation.GET_RECORDS;
import static dev.flywheel.protocol.Operation.GET_SHARD_ITERATOR;
import static dev.flywheel.protocol.Operation.PUT_ITEM;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A store with a clock that tests move, called with JSON that needs few quotes. */
public final class TestStore implements AutoCloseable {
  private static final JsonMapper LENIENT =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();

  private final AtomicLong millis =
      new AtomicLong(Instant.parse("2026-01-01T00:00:00Z").toEpochMilli());
  private final StoreSettings settings;
  private final FeatureSettings features;
  private volatile Store store;

  public TestStore(StoreSettings settings) throws IOException {
    this(settings, new FeatureSettings());
  }

  /** A restart reads the features again. */
  public TestStore(StoreSettings settings, FeatureSettings features) throws IOException {
    this.features = features;
    this.settings = settings.withClock(() -> Instant.ofEpochMilli(millis.get()));
    this.store = Store.open(this.settings, features);
  }

  public static ObjectNode json(String text) {
    try {
      // Read twice, so that numbers have the node types that replies' numbers have.
      return Json.parseObject(Json.bytes(LENIENT.readTree(text)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Store store() {
    return store;
  }

  public void restart() throws IOException {
    store.close();
    store = Store.open(settings, features);
  }

  public void advance(Duration time) {
    millis.addAndGet(time.toMillis());
  }

  public long epochSecond() {
    return millis.get() / 1000;
  }

  public CompletableFuture<Reply> send(Operation operation, String body) {
    return store.handle(Request.of(operation, json(body)));
  }

  public Reply call(Operation operation, String body) {
    return send(operation, body).orTimeout(30, TimeUnit.SECONDS).join();
  }

  public ObjectNode ok(Operation operation, String body) {
    Reply reply = call(operation, body);
    assertThat(reply.status()).as(() -> new String(reply.body(), UTF_8)).isEqualTo(200);
    return reply.json();
  }

  /** The error's name and message. */
  public String error(Operation operation, String body) {
    Reply reply = call(operation, body);
    assertThat(reply.status()).as(() -> new String(reply.body(), UTF_8)).isEqualTo(400);
    return reply.errorName()
        + ": "
        + reply.json().path("message").asText(reply.json().path("Message").asText());
  }

  /** Creates an on-demand table with the string key p and the number key s, and more parameters. */
  public void create(String table, String more) {
    ObjectNode request =
        json(
            "{TableName:'"
                + table
                + "', BillingMode:'PAY_PER_REQUEST', KeySchema:"
                + key("p", "s")
                + ", AttributeDefinitions:"
                + definitions("p:S", "s:N")
                + "}");
    ok(CREATE_TABLE, request.setAll(json("{" + more + "}")).toString());
  }

  /** Puts an item with more attributes in a table made by {@link #create}. */
  public void put(String table, String p, Object s, String more) {
    ok(PUT_ITEM, "{TableName:'" + table + "', Item:" + item(p, s, more) + "}");
  }

  /** The item, or a missing node. */
  public JsonNode get(String table, String p, Object s) {
    return ok(GET_ITEM, "{TableName:'" + table + "', Key:" + item(p, s, "") + "}").path("Item");
  }

  public JsonNode describe(String table) {
    return ok(DESCRIBE_TABLE, "{TableName:'" + table + "'}").path("Table");
  }

  public void enableRecovery(String table) {
    ok(
        Operation.UPDATE_CONTINUOUS_BACKUPS,
        "{TableName:'"
            + table
            + "', PointInTimeRecoverySpecification:{PointInTimeRecoveryEnabled:true}}");
  }

  /** Repeats a call until none of its reply's statuses says that work is under way. */
  public JsonNode settled(Operation operation, String body) {
    return await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> ok(operation, body),
            reply ->
                !reply
                    .toString()
                    .matches(".*Status\":\"(CREATING|UPDATING|DELETING|IN_PROGRESS)\".*"));
  }

  /** A table's items, once it is active. */
  public Set<JsonNode> items(String table) {
    settled(DESCRIBE_TABLE, "{TableName:'" + table + "'}");
    return Set.copyOf(all(Operation.SCAN, "{TableName:'" + table + "'}"));
  }

  /** The items of all pages of a query or a scan. */
  public List<JsonNode> all(Operation operation, String body) {
    List<JsonNode> items = new ArrayList<>();
    ObjectNode request = json(body);
    do {
      ObjectNode page = ok(operation, request.toString());
      page.path("Items").forEach(items::add);
      request.set("ExclusiveStartKey", page.get("LastEvaluatedKey"));
    } while (request.hasNonNull("ExclusiveStartKey"));
    return items;
  }

  public List<JsonNode> shards(String streamArn) {
    List<JsonNode> shards = new ArrayList<>();
    ObjectNode request = Json.object().put("StreamArn", streamArn);
    do {
      JsonNode page = ok(DESCRIBE_STREAM, request.toString()).path("StreamDescription");
      page.path("Shards").forEach(shards::add);
      request.set("ExclusiveStartShardId", page.get("LastEvaluatedShardId"));
    } while (request.hasNonNull("ExclusiveStartShardId"));
    return shards;
  }

  public String iterator(String streamArn, JsonNode shard, String more) {
    return ok(
            GET_SHARD_ITERATOR,
            "{StreamArn:'" + streamArn + "', ShardId:" + shard.path("ShardId") + "," + more + "}")
        .path("ShardIterator")
        .asText();
  }

  /** All records of a stream, with each shard's before its children's. */
  public List<JsonNode> records(String streamArn) {
    List<JsonNode> records = new ArrayList<>();
    Set<JsonNode> read = new HashSet<>();
    // A split while reading moves later records to shards that the first listing lacks.
    for (int before = -1; before < read.size(); ) {
      before = read.size();
      for (JsonNode shard : shards(streamArn)) {
        String next =
            read.add(shard.path("ShardId"))
                ? iterator(streamArn, shard, "ShardIteratorType:'TRIM_HORIZON'")
                : "";
        while (!next.isEmpty()) {
          ObjectNode page = ok(GET_RECORDS, "{ShardIterator:'" + next + "'}");
          page.path("Records").forEach(records::add);
          next = page.path("Records").isEmpty() ? "" : page.path("NextShardIterator").asText();
        }
      }
    }
    return records;
  }

  public static String item(String p, Object s, String more) {
    return "{p:{S:'" + p + "'}, s:{N:'" + s + "'}" + (more.isEmpty() ? "" : "," + more) + "}";
  }

  /** A key schema: the partition attribute, then any sort attributes. */
  public static String key(String partition, String... sort) {
    return "[{AttributeName:'"
        + partition
        + "', KeyType:'HASH'}"
        + Stream.of(sort)
            .map(name -> ",{AttributeName:'" + name + "', KeyType:'RANGE'}")
            .collect(Collectors.joining())
        + "]";
  }

  /** Attribute definitions from one-letter names with their types, such as "p:S". */
  public static String definitions(String... attributes) {
    return Stream.of(attributes)
        .map(a -> "{AttributeName:'" + a.charAt(0) + "', AttributeType:'" + a.charAt(2) + "'}")
        .toList()
        .toString();
  }

  public static String index(String name, String key, String projection) {
    return "{IndexName:'"
        + name
        + "', KeySchema:"
        + key
        + ", Projection:{ProjectionType:'"
        + projection
        + "'}}";
  }

  /** The text at a JSON pointer in each element. */
  public static List<String> at(Iterable<JsonNode> nodes, String pointer) {
    List<String> texts = new ArrayList<>();
    nodes.forEach(node -> texts.add(node.at(pointer).asText()));
    return texts;
  }

  @Override
  public void close() {
    store.close();
  }
}
