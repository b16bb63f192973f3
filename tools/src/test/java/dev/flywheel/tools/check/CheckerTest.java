package dev.flywheel.tools.check;

import static dev.flywheel.protocol.Operation.Effect.RUNS_STATEMENTS;
import static dev.flywheel.protocol.Operation.Effect.WRITES_ITEMS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.CachingBackend;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.tools.FakeEndpoint;
import dev.flywheel.tools.TemporaryStore;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.Requests;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CheckerTest {
  @AutoClose private final TemporaryStore store = new TemporaryStore();
  private final CheckSettings settings =
      new CheckSettings().operations(1500).clients(4).newRowDelay(Duration.ZERO);

  CheckerTest() throws IOException {}

  @Test
  void passesACorrectEndpointAndRemovesItsTable() throws IOException {
    CheckResult result = check(store::answer);

    assertThat(result.passed()).as("%s", result).isTrue();
    assertThat(result.errors()).isEmpty();
    assertThat(result.reads().count() + result.writes()).isEqualTo(1500);
    assertThat(result.reads().stale()).isZero();
    assertThat(result.readsByKind()).containsOnlyKeys(ReadKind.values());
    assertThat(store.tables()).isEmpty();
  }

  @Test
  void sendsEveryKindOfWriteAndEveryShapeOfQuery() throws IOException {
    Set<Operation> operations = ConcurrentHashMap.newKeySet();
    Queue<String> queries = new ConcurrentLinkedQueue<>();
    check(
        request -> {
          operations.add(request.operation());
          queries.add(request.operation() == Operation.QUERY ? request.json().toString() : "");
          return store.answer(request);
        });

    assertThat(operations)
        .containsAll(
            Stream.of(Operation.values())
                .filter(o -> o.effect() == WRITES_ITEMS || o.effect() == RUNS_STATEMENTS)
                .toList());
    assertThat(List.of(" = :a", " < ", " <= ", " > ", " >= :a", "BETWEEN", "begins_with"))
        .allMatch(queries.toString()::contains);
    assertThat(List.of("Forward", "Limit", "StartKey", "Filter", "Projection", "COUNT"))
        .allMatch(queries.toString()::contains);
  }

  @ParameterizedTest
  @EnumSource
  void findsEachKindOfReadThatIsCachedForever(ReadKind kind) throws IOException {
    // With one client the seed fixes the run, so even a rare kind is sure to be read twice.
    settings.clients(1).operations(1000);
    CheckResult result = check(cachingForever(request -> kindOf(request) == kind));

    assertThat(result.passed()).isFalse();
    assertThat(result.violations())
        .isPositive()
        .isEqualTo(result.readsByKind().get(kind).violations());
  }

  @Test
  void countsAllowedStalenessWithoutCallingItAViolation() throws IOException {
    settings.indexStaleness(Duration.ofHours(1));

    CheckResult index =
        check(cachingForever(request -> kindOf(request) == ReadKind.GLOBAL_INDEX_QUERY));
    assertThat(index.passed()).as("%s", index).isTrue();
    assertThat(index.staleness().count()).isPositive();

    assertThat(check(cachingForever(request -> kindOf(request) == ReadKind.QUERY)).passed())
        .isFalse();
  }

  @Test
  void findsContentThatNobodyWrote() throws IOException {
    settings.staleness(Duration.ofHours(1));
    CheckResult result =
        check(
            request -> {
              Reply reply = store.answer(request);
              if (kindOf(request) != ReadKind.GET || !reply.json().has("Item")) {
                return reply;
              }
              ObjectNode json = reply.json();
              json.withObjectProperty("Item").remove(Layout.COLOUR);
              return Reply.ok(json);
            });

    assertThat(result.violationsByKind()).containsOnlyKeys(Violation.UNWRITTEN_ROW);
  }

  @Test
  void throttlesLostRepliesAndLateWritesAreNoViolations() throws IOException {
    Random random = new Random(1);
    Queue<Request> late = new ConcurrentLinkedQueue<>();
    settings.operations(4000);
    CheckResult result =
        check(
            request -> {
              Request landing = random.nextInt(40) == 0 ? late.poll() : null;
              if (landing != null) {
                store.answer(landing);
              }
              return switch (random.nextInt(20)) {
                case 0 -> Reply.error(ErrorType.THROTTLING, "Slow down");
                case 1 -> {
                  store.answer(request);
                  yield null;
                }
                case 2 -> {
                  if (request.operation().effect() == Operation.Effect.WRITES_ITEMS) {
                    late.add(request);
                  }
                  yield Reply.error(ErrorType.INTERNAL_SERVER_ERROR, "Perhaps later");
                }
                default -> store.answer(request);
              };
            });

    assertThat(result.passed()).as("%s", result).isTrue();
    assertThat(result.errors())
        .containsKeys("ThrottlingException", "InternalServerError", "connection lost");
    assertThat(store.tables()).isEmpty();
  }

  @Test
  void timesWritesFromOneEndpointToAnother() throws IOException {
    settings.crossStaleness(Duration.ofHours(1));
    try (FakeEndpoint first = new FakeEndpoint(loneCache());
        FakeEndpoint second = new FakeEndpoint(loneCache())) {
      List<Endpoint> both = List.of(first.endpoint(), second.endpoint());
      CheckResult result = Checker.check(both, settings);

      assertThat(result.passed()).as("%s", result).isTrue();
      assertThat(result.reads().stale()).isPositive();
      assertThat(result.propagation().count()).isPositive();
      assertThat(result.neverShown()).isZero();
      assertThat(Checker.check(both, settings.crossStaleness(Duration.ZERO)).passed()).isFalse();
    }
  }

  @Test
  void refusesEndpointsThatDoNotShareTables() throws IOException {
    try (FakeEndpoint first = new FakeEndpoint(store::answer);
        FakeEndpoint other =
            new FakeEndpoint(request -> Reply.error(ErrorType.ACCESS_DENIED, "Not yours"))) {
      assertThatIOException()
          .isThrownBy(() -> Checker.check(List.of(first.endpoint(), other.endpoint()), settings))
          .withMessageContaining("AccessDeniedException: Not yours");
      assertThat(store.tables()).isEmpty();
    }
  }

  private CheckResult check(Function<Request, Reply> backend) throws IOException {
    try (FakeEndpoint fake = new FakeEndpoint(backend)) {
      return Checker.check(List.of(fake.endpoint()), settings);
    }
  }

  private Function<Request, Reply> cachingForever(Predicate<Request> cached) {
    Map<ObjectNode, Reply> replies = new ConcurrentHashMap<>();
    return request ->
        cached.test(request)
            ? replies.computeIfAbsent(request.json(), body -> store.answer(request))
            : store.answer(request);
  }

  /** A cache that hears only of its own writes. Its items expire soon, and its queries do not. */
  private Function<Request, Reply> loneCache() {
    TableSettings lifetimes =
        new TableSettings(Duration.ofMillis(50), Duration.ofMinutes(5), false);
    CachingBackend cache =
        new CachingBackend(store.backend(), CacheSettings.DEFAULTS.withTables(lifetimes, Map.of()));
    return request -> cache.handle(request).join();
  }

  private static ReadKind kindOf(Request request) {
    return switch (request.operation()) {
      case GET_ITEM ->
          request.json().has("ProjectionExpression") ? ReadKind.PROJECTED_GET : ReadKind.GET;
      case BATCH_GET_ITEM -> ReadKind.BATCH_GET;
      case SCAN -> ReadKind.SCAN;
      case QUERY ->
          switch (request.json().path("IndexName").asText()) {
            case Requests.BY_SCORE -> ReadKind.GLOBAL_INDEX_QUERY;
            case Requests.UNSORTED -> ReadKind.UNSORTED_INDEX_QUERY;
            case Requests.LOCAL -> ReadKind.LOCAL_INDEX_QUERY;
            default -> ReadKind.QUERY;
          };
      default -> null;
    };
  }
}
