package dev.flywheel.app.caching;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.CachingBackend;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.store.Store;
import dev.flywheel.store.StoreSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Any sequence of requests gets the same answers from a cached store as from an uncached one. */
class SameAnswerTest {
  private static final int STEPS = Integer.getInteger("flywheel.steps", 4000);

  private final Map<Operation, Integer> hits = new EnumMap<>(Operation.class);
  private CachingBackend cached;
  private Store plain;

  @ParameterizedTest(name = "seed {0}, cache of {1} bytes")
  @CsvSource({"1, 10000000", "2, 10000000", "3, 10000000", "4, 40000"})
  void cachedAndUncachedAgree(long seed, long cacheSize, @TempDir Path folder) throws IOException {
    TableSettings withScans = new TableSettings(Duration.ofHours(1), Duration.ofHours(1), true);
    CacheSettings settings =
        CacheSettings.DEFAULTS.withMaxBytes(cacheSize).withTables(withScans, Map.of());
    try (Store behind = Store.open(StoreSettings.in(folder.resolve("cached")));
        Store alone = Store.open(StoreSettings.in(folder.resolve("plain")))) {
      cached = new CachingBackend(behind, settings);
      plain = alone;
      RandomRequests requests = new RandomRequests(seed);
      requests.recreate(0).forEach(this::compare);
      requests.recreate(1).forEach(this::compare);
      for (int step = 0; step < STEPS; step++) {
        requests.next().forEach(this::compare);
      }
    }

    assertThat(hits)
        .as("the reads that were really served by the cache")
        .containsOnlyKeys(
            Operation.GET_ITEM, Operation.BATCH_GET_ITEM, Operation.QUERY, Operation.SCAN)
        .allSatisfy((operation, count) -> assertThat(count).isGreaterThan(50));
  }

  /** Compares the answers to a request, and to the requests for its later pages. */
  private void compare(Request request) {
    Reply expected = plain.handle(request).join();
    Reply actual = cached.handle(request).join();
    if (actual.outcome() == CacheOutcome.HIT) {
      hits.merge(request.operation(), 1, Integer::sum);
    }
    assertThat(actual.crc32()).isEqualTo(Reply.crc32Of(actual.body()));
    assertThat(content(actual))
        .as(() -> request.operation() + " " + new String(request.body(), UTF_8))
        .isEqualTo(content(expected));
    JsonNode next = expected.json().get("LastEvaluatedKey");
    if (next != null) {
      compare(request.with("ExclusiveStartKey", next));
    }
  }

  private static Object content(Reply reply) {
    ObjectNode json = reply.json();
    json.remove("TableDescription"); // It holds times and random ids.
    return Map.of(reply.status(), unordered(json, "", ""));
  }

  /** The JSON with the orders that DynamoDB leaves open taken out: of sets, and in a batch. */
  private static Object unordered(JsonNode json, String name, String parent) {
    if (json.isObject()) {
      Map<String, Object> fields = new HashMap<>();
      json.properties()
          .forEach(f -> fields.put(f.getKey(), unordered(f.getValue(), f.getKey(), name)));
      return fields;
    }
    if (!json.isArray()) {
      return json;
    }
    Stream<Object> elements =
        StreamSupport.stream(json.spliterator(), false).map(element -> unordered(element, "", ""));
    return name.matches("[SNB]S") || parent.equals("Responses")
        ? elements.collect(Collectors.groupingBy(Function.identity(), Collectors.counting()))
        : elements.toList();
  }
}
