package dev.flywheel.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** When tables are described. */
class SchemaTest {
  private final Rig rig = new Rig();

  @Test
  void aTableThatWasMadeJustAfterItWasFoundAbsentIsCachedFromItsFirstWrite() {
    Reply schema = rig.description;
    rig.description = Reply.error(ErrorType.RESOURCE_NOT_FOUND, "not yet");
    rig.start(Rig.get("a")).fail(ErrorType.RESOURCE_NOT_FOUND);
    rig.start(Rig.put("a", "x")).fail(ErrorType.RESOURCE_NOT_FOUND);
    assertThat(rig.describeCalls).isEqualTo(1);

    rig.description = schema;
    rig.through(Rig.put("a", "x"), "{}");
    rig.through(Rig.get("a"), Rig.found("a", "x"));
    assertThat(rig.holds(Rig.get("a"))).isTrue();
  }

  @Test
  void thousandsOfTablesThatFallDueTogetherAreAllDescribedAFewAtATime() {
    long[] nanos = {0};
    Deque<Runnable> underWay = new ArrayDeque<>();
    Set<String> described = new HashSet<>();
    Backend backend =
        request -> {
          String name = request.json().path("TableName").asText();
          if (request.operation() != Operation.DESCRIBE_TABLE || nanos[0] == 0) {
            return completedFuture(
                Rig.ok(
                    request.operation() == Operation.GET_ITEM
                        ? "{}"
                        : Rig.SCHEMA.replace("orders", name)));
          }
          if (underWay.size() >= 1000) {
            return completedFuture(Reply.error(ErrorType.THROTTLING, "The queue is full"));
          }
          CompletableFuture<Reply> reply = new CompletableFuture<>();
          described.add(name);
          underWay.add(
              () ->
                  reply.complete(
                      Rig.ok(Rig.SCHEMA.replace("orders", name).replace("first", "second"))));
          return reply;
        };
    CachingBackend cache = new CachingBackend(backend, Rig.SETTINGS, () -> nanos[0]);
    List<Request> reads =
        IntStream.range(0, 2500)
            .mapToObj(i -> Rig.get("a").with("TableName", TextNode.valueOf("table" + i)))
            .toList();
    reads.forEach(read -> assertThat(cache.handle(read)).isDone());

    nanos[0] = Duration.ofSeconds(11).toNanos();
    cache.maintain();
    while (!underWay.isEmpty()) {
      underWay.remove().run();
    }

    assertThat(described).hasSize(2500);
    assertThat(reads).noneMatch(read -> cache.handle(read).join().outcome() == CacheOutcome.HIT);
  }

  @Test
  void aDescriptionThatFailedIsTriedAgainWithinSeconds() {
    rig.through(Rig.get("a"), "{}");
    rig.description = Reply.error(ErrorType.THROTTLING, "busy");
    rig.pass(Duration.ofSeconds(10));
    assertThat(rig.holds(Rig.get("a"))).isTrue();

    rig.description = Rig.ok(Rig.SCHEMA.replace("first", "second"));
    rig.pass(Duration.ofSeconds(1));
    assertThat(rig.holds(Rig.get("a"))).isFalse();
  }
}
