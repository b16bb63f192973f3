package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A read that the backend would have answered is answered, whatever becomes of its fill. */
class MissesTest {
  private final Rig rig = new Rig(Rig.SETTINGS, true);

  static List<Request> reads() {
    return List.of(
        Rig.get("a"),
        Rig.query("a"),
        Rig.request(
            Operation.BATCH_GET_ITEM,
            "{'RequestItems':{'orders':{'Keys':[" + Rig.key("a") + "]}}}"));
  }

  @ParameterizedTest
  @MethodSource("reads")
  void anEventualFillFailsAsTheClientsOwnReadWould(Request read) {
    CompletableFuture<Reply> reply = rig.send(read);
    rig.next().fail(ErrorType.THROTTLING);

    assertThat(rig.calls).isEmpty();
    assertThat(reply.join().is(ErrorType.THROTTLING)).isTrue();
  }

  @ParameterizedTest
  @MethodSource("reads")
  void aSlowFillIsTheOnlyReadForAllWhoWait(Request read) {
    List<CompletableFuture<Reply>> replies = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      replies.add(rig.send(read));
      rig.pass(Duration.ofMillis(200));
    }

    rig.next().answer(nothingFor(read));

    assertThat(replies).allMatch(reply -> reply.getNow(null).isOk());
  }

  @ParameterizedTest
  @MethodSource("reads")
  void aStrongFillThatFailsByChanceGivesWayToAStrongRead(Request read) {
    write();
    CompletableFuture<Reply> reply = rig.send(read);
    rig.next().fail(ErrorType.THROTTLING);
    rig.next().answer("{'Eventual':1}");
    Rig.Call again = rig.next();
    again.answer("{'Strong':1}");

    assertThat(again.isStrong()).isTrue();
    assertThat(reply.join().json().has("Strong")).isTrue();
    assertThat(reply.join().detail()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("reads")
  void whileStrongReadsAreDownTheClientsOwnAnswersAndIsMarkedAndNotStored(Request read) {
    write();
    CompletableFuture<Reply> reply = rig.send(read);
    rig.next().fail(ErrorType.INTERNAL_SERVER_ERROR);
    Rig.Call own = rig.next();
    own.answer("{'Own':1}");
    for (int retries = 0; retries < 3; retries++) {
      rig.next().fail(ErrorType.INTERNAL_SERVER_ERROR);
    }

    assertThat(own.request()).isSameAs(read);
    assertThat(reply.getNow(null).json().has("Own")).isTrue();
    assertThat(reply.join().detail()).isEqualTo(Reply.MAY_LACK_WRITES);
    assertThat(rig.holds(read)).isFalse();
  }

  @ParameterizedTest
  @MethodSource("reads")
  void aBackendThatIsDownGetsNoRetries(Request read) {
    write();
    CompletableFuture<Reply> reply = rig.send(read);
    rig.next().fail(ErrorType.THROTTLING);
    rig.next().fail(ErrorType.THROTTLING);

    assertThat(reply.getNow(null).is(ErrorType.THROTTLING)).isTrue();
  }

  @Test
  void aStrongFillThatTimesOutIsNotTriedAgain() {
    write();
    CompletableFuture<Reply> reply = rig.send(Rig.get("a"));
    rig.pass(Duration.ofSeconds(10));
    rig.next().fail(ErrorType.SERVICE_UNAVAILABLE);
    rig.next().answer("{}");

    assertThat(reply.getNow(null).detail()).isEqualTo(Reply.MAY_LACK_WRITES);
  }

  @Test
  void aForbiddenFillAfterAWriteGivesWayToAConsistentRead() {
    write();
    rig.start(Rig.get("a", ",'ProjectionExpression':'g'")).fail(ErrorType.ACCESS_DENIED);

    JsonNode own = rig.next().json();
    assertThat(own.has("ProjectionExpression") && own.path("ConsistentRead").asBoolean()).isTrue();
  }

  @Test
  void aMissCarriesItsFillsRequestId() {
    CompletableFuture<Reply> reply = rig.send(Rig.query("a"));
    rig.next().reply().complete(Rig.ok(Rig.page()).withRequestId("ID"));

    assertThat(reply.join().requestId()).isEqualTo("ID");
    assertThat(rig.hit(Rig.query("a")).requestId()).isEmpty();
  }

  private void write() {
    rig.through(Rig.update("a", "note", ",'ReturnValues':'UPDATED_NEW'"), "{}");
  }

  private static String nothingFor(Request read) {
    return switch (read.operation()) {
      case QUERY -> Rig.page();
      case BATCH_GET_ITEM -> Rig.batch();
      default -> "{}";
    };
  }
}
