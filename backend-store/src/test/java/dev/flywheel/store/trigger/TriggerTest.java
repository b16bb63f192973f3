package dev.flywheel.store.trigger;

import static dev.flywheel.protocol.Operation.UPDATE_TABLE;
import static dev.flywheel.store.TestStore.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import dev.flywheel.protocol.Reply;
import dev.flywheel.store.LocalServer;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.StoreTestBase;
import dev.flywheel.store.job.Lag;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TriggerTest extends StoreTestBase {
  /** The values of n in each event so far. */
  private final List<List<Integer>> events = new CopyOnWriteArrayList<>();

  private final List<JsonNode> records = new CopyOnWriteArrayList<>();
  private final Queue<BiFunction<HttpExchange, JsonNode, Reply>> script =
      new ConcurrentLinkedQueue<>();
  private volatile IntPredicate poison = n -> false;
  private LocalServer function;

  @Override
  protected StoreSettings adjust(StoreSettings defaults) {
    return defaults.withSplitSize(500);
  }

  @BeforeEach
  void create() throws IOException {
    db.create("items", STREAM);
    function =
        new LocalServer(
            (exchange, event) -> {
              List<Integer> numbers =
                  event
                      .path("Records")
                      .valueStream()
                      .map(record -> record.at("/dynamodb/NewImage/n/N").asInt())
                      .toList();
              event.path("Records").forEach(records::add);
              events.add(numbers);
              BiFunction<HttpExchange, JsonNode, Reply> scripted = script.poll();
              return scripted != null
                  ? scripted.apply(exchange, event)
                  : text(numbers.stream().anyMatch(poison::test) ? 500 : 200, "OK");
            });
  }

  @AfterEach
  void stop() {
    function.close();
  }

  @Test
  void eachItemsChangesArriveInOrderThroughSplitsFailuresAndANewStream() throws IOException {
    Random random = new Random(1);
    for (int n = 0; n < 300; n++) {
      db.put(
          "items",
          "k" + random.nextInt(30),
          0,
          "n:{N:'" + n + "'}, pad:{S:'" + "x".repeat(50) + "'}");
      if (n == 100 || n == 150) {
        long splits = db.store().splits();
        db.advance(Duration.ofSeconds(1));
        eventually(() -> assertThat(db.store().splits()).isGreaterThan(splits));
      } else if (n == 250) {
        db.ok(UPDATE_TABLE, "{TableName:'items', StreamSpecification:{StreamEnabled:false}}");
        db.ok(UPDATE_TABLE, "{TableName:'items', " + STREAM + "}");
      }
    }
    script.addAll(Collections.nCopies(2, (exchange, event) -> text(503, "busy")));

    start(10, Duration.ZERO, -1, false);

    eventually(() -> assertThat(Set.copyOf(records)).hasSize(300));
    assertThat(events).allMatch(event -> event.size() <= 10);
    assertThat(
            records.stream()
                .distinct()
                .collect(Collectors.groupingBy(record -> record.at("/dynamodb/Keys")))
                .values())
        .allSatisfy(
            ofItem ->
                assertThat(ofItem)
                    .map(record -> record.at("/dynamodb/NewImage/n/N").asInt())
                    .isSorted());
    assertThat(records.get(299).path("eventSourceARN").asText()).contains(":table/items/stream/");
    eventually(
        () -> assertThat(db.store().lags()).extracting(Lag::time).containsExactly(Duration.ZERO));
  }

  @Test
  void everyKindOfFailureIsRetriedAndAPartialOneFromItsFirstRecord() throws IOException {
    put(1, 2, 3);
    script.add(
        (exchange, event) -> {
          exchange.getResponseHeaders().add("X-Amz-Function-Error", "Unhandled");
          return text(200, "{}");
        });
    script.add((exchange, event) -> Reply.ok(json("{errorType:'Error', errorMessage:'thrown'}")));
    script.add((exchange, event) -> text(200, "Task timed out after 3.00 seconds"));
    script.add((exchange, event) -> Reply.ok(json("{batchItemFailures:[{itemIdentifier:''}]}")));
    script.add(
        (exchange, event) ->
            Reply.ok(
                json(
                    "{batchItemFailures:[{itemIdentifier:%s}, {itemIdentifier:%s}]}"
                        .formatted(
                            event.at("/Records/2/dynamodb/SequenceNumber"),
                            event.at("/Records/1/dynamodb/SequenceNumber")))));
    script.add((exchange, event) -> Reply.ok(json("{batchItemFailures:[]}")));

    start(100, Duration.ZERO, -1, false);

    eventually(() -> assertThat(events).hasSize(6));
    assertThat(events.subList(0, 5)).containsOnly(List.of(1, 2, 3));
    assertThat(events.get(5)).containsExactly(2, 3);
  }

  @Test
  void bisectingFindsTheBadRecordAndDiscardsItAlone() throws IOException {
    put(1, 2, 3, 4);
    poison = n -> n == 2;

    start(100, Duration.ZERO, 1, true);

    eventually(() -> assertThat(events).last().isEqualTo(List.of(3, 4)));
    assertThat(events)
        .filteredOn(event -> !event.contains(2))
        .containsExactly(List.of(1), List.of(3, 4));
    assertThat(events).filteredOn(List.of(2)::equals).hasSize(2);
  }

  @Test
  void aBatchWaitsForItsWindowUnlessItIsFullAndTheCheckpointOutlivesARestart() throws IOException {
    put(1, 2, 3, 4);
    start(3, Duration.ofMinutes(1), -1, false);
    eventually(() -> assertThat(events).containsExactly(List.of(1, 2, 3)));
    put(5);

    db.advance(Duration.ofMinutes(1));

    eventually(
        () -> assertThat(db.store().lags()).extracting(Lag::time).containsExactly(Duration.ZERO));
    start(1, Duration.ZERO, -1, false);
    put(6);
    eventually(
        () -> assertThat(events).containsExactly(List.of(1, 2, 3), List.of(4, 5), List.of(6)));
  }

  private void start(int batchSize, Duration window, int retries, boolean bisect)
      throws IOException {
    features.triggers =
        List.of(
            new TriggerSettings(
                "items",
                function.uri(),
                batchSize,
                window,
                retries,
                bisect,
                Duration.ofSeconds(30)));
    db.restart();
  }

  private void put(int... numbers) {
    IntStream.of(numbers).forEach(n -> db.put("items", "k", 0, "n:{N:'" + n + "'}"));
  }

  private static Reply text(int status, String body) {
    return Reply.of(status, body.getBytes(UTF_8));
  }
}
