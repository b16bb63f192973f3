package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A read that the backend would have answered is answered, whatever becomes of its fill. */
class OwnReadsTest {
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
  void aFailedFillGivesWayToTheClientsOwnReadWhichIsNotStored(Request read) {
    CompletableFuture<Reply> reply = rig.send(read);
    rig.next().fail(ErrorType.INTERNAL_SERVER_ERROR);
    Rig.Call own = rig.next();
    own.answer("{'Own':1}");

    assertThat(own.request()).isSameAs(read);
    assertThat(reply.join().json().has("Own")).isTrue();
    assertThat(rig.holds(read)).isFalse();
  }

  @ParameterizedTest
  @MethodSource("reads")
  void soDoesOneThatHangs(Request read) {
    CompletableFuture<Reply> reply = rig.send(read);
    rig.next();
    rig.pass(Duration.ofSeconds(3));
    rig.next().answer("{'Own':1}");

    assertThat(reply.join().json().has("Own")).isTrue();
  }

  @ParameterizedTest
  @MethodSource("reads")
  void butNotWithinAMinuteOfAWrite(Request read) {
    rig.through(Rig.update("a", "note", ",'ReturnValues':'UPDATED_NEW'"), "{}");
    rig.pass(Duration.ofSeconds(59));
    CompletableFuture<Reply> reply = rig.send(read);
    rig.next().fail(ErrorType.INTERNAL_SERVER_ERROR);
    assertThat(reply.join().is(ErrorType.INTERNAL_SERVER_ERROR)).isTrue();

    rig.pass(Duration.ofSeconds(2));
    rig.start(read).fail(ErrorType.INTERNAL_SERVER_ERROR);
    assertThat(rig.next().request()).isSameAs(read);
  }

  @Test
  void aForbiddenFillAfterAWriteGivesWayToAConsistentRead() {
    rig.through(Rig.update("a", "note", ",'ReturnValues':'UPDATED_NEW'"), "{}");
    rig.start(Rig.get("a", ",'ProjectionExpression':'g'")).fail(ErrorType.ACCESS_DENIED);

    JsonNode own = rig.next().json();
    assertThat(own.has("ProjectionExpression") && own.path("ConsistentRead").asBoolean()).isTrue();
  }

  @Test
  void whileFillsKeepFailingAloneOnlyOneASecondIsTried() {
    for (int i = 0; i < 3; i++) {
      rig.start(Rig.get("a")).fail(ErrorType.INTERNAL_SERVER_ERROR);
      rig.next().answer("{}");
    }
    Request read = Rig.get("a");
    assertThat(rig.start(read).request()).isSameAs(read);

    rig.pass(Duration.ofSeconds(1));
    rig.through(read, "{}");
    rig.through(Rig.get("b"), "{}");
    assertThat(List.of(read, Rig.get("b"))).allMatch(rig::holds);
  }

  @Test
  void aMissCarriesItsFillsRequestId() {
    CompletableFuture<Reply> reply = rig.send(Rig.query("a"));
    rig.next().reply().complete(Rig.ok(Rig.page()).withRequestId("ID"));

    assertThat(reply.join().requestId()).isEqualTo("ID");
    assertThat(rig.hit(Rig.query("a")).requestId()).isEmpty();
  }
}
