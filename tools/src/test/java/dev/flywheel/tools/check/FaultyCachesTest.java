package dev.flywheel.tools.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.FakeEndpoint;
import dev.flywheel.tools.TemporaryStore;
import dev.flywheel.tools.client.Requests;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fake has one fault that a cache of ranges could have, and the checker must name it. */
class FaultyCachesTest {
  private static final String TABLE = "";

  @AutoClose private final TemporaryStore store = new TemporaryStore();

  // With one client a seed fixes the whole run, so no finding depends on the machine.
  private final CheckSettings settings =
      new CheckSettings().operations(400).clients(1).newRowDelay(Duration.ZERO);

  FaultyCachesTest() throws IOException {}

  @Test
  void aRowThatUpdatesDoNotReach() throws IOException {
    Map<Integer, JsonNode> firstSeen = new ConcurrentHashMap<>();
    settings.operations(1000);
    Consumer<ArrayNode> keepFirst =
        rows -> {
          for (int i = 0; i < rows.size(); i++) {
            JsonNode row = rows.get(i);
            rows.set(i, firstSeen.computeIfAbsent(Layout.itemOf(row), item -> row));
          }
        };

    assertThat(found(editingRows(plainQueryOf(TABLE), keepFirst)))
        .containsOnly(Violation.STALE_ROW);
  }

  @ParameterizedTest
  @ValueSource(strings = {TABLE, Requests.LOCAL, Requests.BY_SCORE, Requests.UNSORTED})
  void aRangeThatMissesInsertsAndKeepsWhatLeft(String index) throws IOException {
    Map<ObjectNode, Reply> kept = new ConcurrentHashMap<>();
    settings.operations(1500);

    assertThat(
            found(
                request ->
                    plainQueryOf(index).test(request)
                        ? kept.computeIfAbsent(request.json(), body -> store.answer(request))
                        : store.answer(request)))
        .contains(Violation.MISSING_ROW, Violation.REMOVED_ROW);
  }

  @Test
  void aRowShownTwice() throws IOException {
    assertThat(found(editingRows(plainQueryOf(Requests.BY_SCORE), r -> r.insert(0, r.get(0)))))
        .containsOnly(Violation.REPEATED_ROW);
  }

  @Test
  void rowsOutOfOrderEvenWhereTheProjectionHidesTheirKeys() throws IOException {
    Predicate<Request> projected =
        request ->
            request.operation() == Operation.QUERY
                && !request.json().has("Limit")
                && request.json().path("ProjectionExpression").asText().equals(Requests.VERSION);
    settings.operations(2000);

    assertThat(found(editingRows(projected, rows -> rows.add(rows.remove(0)))))
        .containsOnly(Violation.OUT_OF_ORDER);
  }

  @Test
  void aPageThatResumesPastEqualIndexKeys() throws IOException {
    ObjectNode nothing = Json.object().put("Count", 0).put("ScannedCount", 0);
    nothing.putArray("Items");
    settings.operations(1200);

    assertThat(
            found(request -> resumesUnsorted(request) ? Reply.ok(nothing) : store.answer(request)))
        .containsOnly(Violation.SKIPPED_ROW);
  }

  @Test
  void aPageThatTakesEqualIndexKeysInAnotherOrder() throws IOException {
    settings.operations(1200);
    Function<Request, Reply> turningBack =
        request -> {
          boolean forward = request.json().path("ScanIndexForward").asBoolean(true);
          return store.answer(
              resumesUnsorted(request)
                  ? request.with("ScanIndexForward", request.json().booleanNode(!forward))
                  : request);
        };

    assertThat(found(turningBack)).containsOnly(Violation.REPEATED_ROW, Violation.SKIPPED_ROW);
  }

  @Test
  void anExclusiveBoundTakenAsInclusive() throws IOException {
    assertThat(found(replacing("KeyConditionExpression", " > ", " >= ")))
        .contains(Violation.UNASKED_ROW);
  }

  @Test
  void anInclusiveBoundTakenAsExclusive() throws IOException {
    assertThat(found(replacing("KeyConditionExpression", " <= ", " < ")))
        .contains(Violation.MISSING_ROW);
  }

  @Test
  void aCountThatIsOneTooHigh() throws IOException {
    Function<Request, Reply> miscounting =
        request -> {
          Reply reply = store.answer(request);
          if (!request.json().has("Select") || request.json().has("Limit")) {
            return reply;
          }
          int count = reply.json().get("Count").asInt() + 1;
          return Reply.ok(reply.json().put("Count", count).put("ScannedCount", count));
        };

    assertThat(found(miscounting)).containsOnly(Violation.WRONG_COUNT);
  }

  @Test
  void aPageThatEndsBeforeItsLimit() throws IOException {
    Function<Request, Reply> stoppingEarly =
        request ->
            store.answer(
                request.json().has("Limit") ? request.with("Limit", IntNode.valueOf(1)) : request);

    assertThat(found(stoppingEarly)).containsOnly(Violation.WRONG_PAGE_END);
  }

  @Test
  void aWriteThatIsAppliedThoughItsConditionFailed() throws IOException {
    settings.operations(1200);
    Function<Request, Reply> applying =
        request -> {
          Reply reply = store.answer(request);
          if (request.operation() == Operation.PUT_ITEM && !reply.isOk()) {
            ObjectNode bare = request.json().deepCopy().retain("TableName", "Item");
            store.answer(Request.of(Operation.PUT_ITEM, bare));
          }
          return reply;
        };

    assertThat(found(applying)).contains(Violation.UNWRITTEN_ROW);
  }

  private Set<Violation> found(Function<Request, Reply> backend) throws IOException {
    try (FakeEndpoint fake = new FakeEndpoint(backend)) {
      CheckResult result = Checker.check(List.of(fake.endpoint()), settings);
      assertThat(result.passed()).isFalse();
      return result.violationsByKind().keySet();
    }
  }

  private Function<Request, Reply> editingRows(Predicate<Request> which, Consumer<ArrayNode> edit) {
    return request -> {
      Reply reply = store.answer(request);
      ObjectNode page = reply.json();
      if (!which.test(request) || page.path("Items").isEmpty()) {
        return reply;
      }
      ArrayNode rows = page.withArrayProperty("Items");
      int added = -rows.size();
      edit.accept(rows);
      added += rows.size();
      page.put("ScannedCount", page.get("ScannedCount").asInt() + added);
      return Reply.ok(page.put("Count", rows.size()));
    };
  }

  private Function<Request, Reply> replacing(String field, String text, String replacement) {
    return request -> {
      String changed = request.json().path(field).asText().replace(text, replacement);
      return store.answer(
          changed.isEmpty() ? request : request.with(field, request.json().textNode(changed)));
    };
  }

  /** A Query of a whole partition, with no option. */
  private static Predicate<Request> plainQueryOf(String index) {
    return request ->
        request.operation() == Operation.QUERY
            && request.json().path("IndexName").asText().equals(index)
            && request.json().size() == (index.equals(TABLE) ? 3 : 4)
            && request.json().get("ExpressionAttributeValues").size() == 1;
  }

  private static boolean resumesUnsorted(Request request) {
    return request.json().path("ExclusiveStartKey").has(Requests.UNSORTED)
        && !request.json().has("Select");
  }
}
