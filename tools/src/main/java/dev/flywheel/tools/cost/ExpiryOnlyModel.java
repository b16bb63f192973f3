package dev.flywheel.tools.cost;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Requests;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A model of a cache such as DAX, played beside the direct run. Writes go through its item cache.
 * Its query cache matches whole requests, and only expiry removes an entry. It never runs out of
 * room, a miss costs what the direct read did, and keeping items current costs nothing.
 */
final class ExpiryOnlyModel {
  static final Duration LIFETIME = Duration.ofMinutes(5);

  private record Page(int content, long readAt) {}

  private final Map<List<JsonNode>, Long> itemsStoredAt = new HashMap<>();
  private final Map<ObjectNode, Page> pages = new HashMap<>();

  /** What the model answers to a GetItem or Query that the table has just answered. */
  Answer read(Call call, Answer direct, long nowNanos) {
    if (call.operation() == Operation.GET_ITEM) {
      List<JsonNode> key = keyOf(call.body().path("Key"));
      Long storedAt = itemsStoredAt.get(key);
      if (storedAt != null && isAlive(storedAt, nowNanos)) {
        return new Answer(true, direct.content(), 0);
      }
      itemsStoredAt.put(key, nowNanos);
    } else {
      Page page = pages.get(call.body());
      if (page != null && isAlive(page.readAt(), nowNanos)) {
        return new Answer(true, page.content(), 0);
      }
      pages.put(call.body(), new Page(direct.content(), nowNanos));
    }
    return new Answer(false, direct.content(), direct.readUnits());
  }

  void write(Call call, long nowNanos) {
    for (String field : List.of("Key", "Item")) {
      call.body().findValues(field).forEach(item -> itemsStoredAt.put(keyOf(item), nowNanos));
    }
  }

  private static boolean isAlive(long since, long now) {
    return now - since < LIFETIME.toNanos();
  }

  private static List<JsonNode> keyOf(JsonNode item) {
    return List.of(item.path(Requests.PARTITION), item.path(Requests.SORT));
  }
}
