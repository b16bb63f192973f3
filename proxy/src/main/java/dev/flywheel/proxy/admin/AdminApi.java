package dev.flywheel.proxy.admin;

import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.CacheAdmin;
import dev.flywheel.cache.stats.HotKey;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.proxy.metrics.Metrics;
import dev.flywheel.proxy.metrics.StoreFigures;
import io.vertx.core.http.HttpMethod;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the admin API does. Its calls run on the admin worker. */
final class AdminApi {
  private static final System.Logger LOG = System.getLogger(AdminApi.class.getName());

  /** One call. It is privileged if it reveals item keys or changes the cache. */
  record Route(
      HttpMethod method,
      boolean privileged,
      List<String> parameters,
      Function<Arguments, CompletableFuture<ObjectNode>> action) {
    CompletableFuture<ObjectNode> call(Arguments arguments) {
      arguments.allowOnly(parameters);
      return action.apply(arguments);
    }
  }

  private final Metrics metrics;
  private final Status status;
  private final Reloader reloader;

  AdminApi(Metrics metrics, Status status, Reloader reloader) {
    this.reloader = reloader;
    this.metrics = metrics;
    this.status = status;
  }

  Route route(String path) {
    return switch (path) {
      case "/api/status" -> new Route(GET, false, List.of("table"), now(this::status));
      case "/api/history" -> new Route(GET, false, List.of("after"), now(this::history));
      case "/api/partitions" -> new Route(GET, false, List.of("table"), now(this::partitions));
      case "/api/advice" -> new Route(GET, false, List.of("table", "price"), now(this::advice));
      case "/api/hot-keys" -> new Route(GET, true, List.of("table", "limit"), now(this::hotKeys));
      case "/api/evict" -> new Route(POST, true, List.of("table", "key"), this::evict);
      case "/api/flush" -> new Route(POST, true, List.of("table"), now(this::flush));
      case "/api/bypass" -> new Route(POST, true, List.of("table", "bypass"), now(this::bypass));
      case "/api/explain" ->
          new Route(POST, true, List.of("table", "index", "key"), now(this::explain));
      case "/api/reload" -> new Route(POST, true, List.of(), now(this::reload));
      default -> throw new Refusal(404, "Not found");
    };
  }

  private ObjectNode status(Arguments arguments) {
    return status.toJson(arguments.table());
  }

  private ObjectNode history(Arguments arguments) {
    return status.history(arguments.number("after", 0, Long.MAX_VALUE, 0));
  }

  private ObjectNode partitions(Arguments arguments) {
    StoreFigures store = metrics.store();
    if (store == null) {
      throw new Refusal(409, "This proxy has no bundled store: ask its upstream");
    }
    String table = arguments.table();
    ObjectNode answer = Json.object();
    ArrayNode partitions = answer.putArray("partitions");
    store.partitions().get().stream()
        .filter(partition -> table == null || table.equals(partition.table()))
        .forEach(partitions::addPOJO);
    if (table != null && partitions.isEmpty()) {
      throw new Refusal(404, "The store has no table " + table);
    }
    return answer;
  }

  private ObjectNode advice(Arguments arguments) {
    return Advice.of(cache(), arguments.table(), arguments.amount("price", Advice.USUAL_PRICE));
  }

  private ObjectNode hotKeys(Arguments arguments) {
    ObjectNode answer = Json.object();
    ArrayNode keys = answer.putArray("keys");
    int limit = (int) arguments.number("limit", 1, 1000, 10);
    for (HotKey hot : cache().hottest(arguments.table(), limit)) {
      keys.addObject()
          .put("table", hot.table())
          .put("readsPerSecond", hot.readsPerSecond())
          .set("key", ValueJson.write(hot.key()));
    }
    return answer;
  }

  private CompletableFuture<ObjectNode> evict(Arguments arguments) {
    String table = arguments.table();
    JsonNode given = arguments.json().path("key");
    if (table == null || !given.isContainerNode()) {
      throw new Refusal(400, "An eviction needs a table and a key");
    }
    Item key = given.isArray() ? typed(table, null, given, false) : ValueJson.readItem(given);
    return cache()
        .evict(table, key)
        .thenApply(evicted -> done("Evicted a key of", table).set("key", ValueJson.write(key)));
  }

  private ObjectNode explain(Arguments arguments) {
    String table = arguments.table();
    String index = arguments.name("index");
    JsonNode given = arguments.json().path("key");
    if (table == null || !given.isContainerNode()) {
      throw new Refusal(400, "An explanation needs a table and a key");
    }
    Item key = given.isArray() ? typed(table, index, given, true) : ValueJson.readItem(given);
    ObjectNode answer = Json.object().put("table", table);
    if (index != null) {
      answer.put("index", index);
    }
    answer.set("key", ValueJson.write(key));
    return answer.setAll(Explanations.toJson(cache().explain(table, index, key)));
  }

  private ObjectNode reload(Arguments none) {
    Reloader.Changes changes;
    try {
      changes = reloader.reload();
    } catch (IllegalArgumentException refused) {
      throw new Refusal(409, "nothing changed: " + refused.getMessage());
    }
    ObjectNode answer = Json.object();
    changes.applied().forEach(answer.putArray("applied")::add);
    changes.needRestart().forEach(answer.putArray("needRestart")::add);
    return answer;
  }

  /** A key from its bare values, typed by the schema. It may be allowed to lack its sort key. */
  private Item typed(
      String table, @Nullable String index, JsonNode values, boolean mayLackSortKey) {
    TableSchema schema = cache().schema(table);
    if (schema == null) {
      throw new Refusal(404, "This proxy does not have " + table + " in use");
    }
    TableSchema.Index named = index == null ? null : schema.indexes().get(index);
    if (index != null && named == null) {
      throw new Refusal(404, table + " has no index " + index);
    }
    KeySchema whole = named == null ? schema.key() : named.key();
    List<KeyAttribute> attributes =
        mayLackSortKey && values.size() == whole.partition().size()
            ? whole.partition()
            : whole.attributes();
    if (values.size() != attributes.size() || !values.valueStream().allMatch(JsonNode::isTextual)) {
      List<String> names = attributes.stream().map(KeyAttribute::name).toList();
      throw new Refusal(
          400,
          "The key of "
              + (index == null ? table : index)
              + " takes one string for each of "
              + names);
    }
    Map<String, AttributeValue> key = new LinkedHashMap<>();
    for (int i = 0; i < attributes.size(); i++) {
      KeyAttribute attribute = attributes.get(i);
      key.put(attribute.name(), ValueJson.readScalar(attribute.type(), values.get(i).asText()));
    }
    return new Item(key);
  }

  private ObjectNode flush(Arguments arguments) {
    cache().flush(arguments.table());
    return done("Flushed", arguments.table());
  }

  private ObjectNode bypass(Arguments arguments) {
    String table = arguments.table();
    boolean bypass = arguments.flag("bypass");
    cache().switchCaching(table, !bypass);
    if (table != null) {
      status.switched(table);
    }
    boolean stillBypassed = !bypass && cache().isSwitchedOff(null);
    boolean offInSettings = !bypass && table != null && cache().settings().forTable(table).isOff();
    String resumed =
        stillBypassed || offInSettings ? "Ended the bypass of" : "Switched caching on for";
    return done(bypass ? "Switched caching off for" : resumed, table)
        .put("stillBypassed", stillBypassed)
        .put("offInSettings", offInSettings);
  }

  /** A table that is not in use here is no error, since a peer may have it, but may be a typo. */
  private ObjectNode done(String action, @Nullable String table) {
    String what = action + " " + (table == null ? "all tables" : table);
    LOG.log(Level.INFO, "Admin: {0}", what);
    ObjectNode answer = Json.object().put("done", what);
    return table == null ? answer : answer.put("inUse", cache().tables().containsKey(table));
  }

  private CacheAdmin cache() {
    CacheAdmin cache = metrics.cache();
    if (cache == null) {
      throw new Refusal(409, "This is a store, which has no cache");
    }
    return cache;
  }

  private static Function<Arguments, CompletableFuture<ObjectNode>> now(
      Function<Arguments, ObjectNode> action) {
    return action.andThen(CompletableFuture::completedFuture);
  }
}
