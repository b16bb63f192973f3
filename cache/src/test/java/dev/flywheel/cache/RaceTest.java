package dev.flywheel.cache;

import static dev.flywheel.cache.Rig.found;
import static dev.flywheel.cache.Rig.get;
import static dev.flywheel.cache.Rig.json;
import static dev.flywheel.cache.Rig.put;
import static dev.flywheel.cache.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.Rig.Call;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The orderings that could leave a stale entry, each forced by hand. */
class RaceTest {
  private final Rig rig = new Rig();

  @AfterEach
  void nothingIsLeftHeld() {
    rig.cache.admin().flush(null);
    rig.pass(Duration.ofMinutes(1));
    assertThat(rig.cache.admin().heldScopes()).isZero();
    assertThat(rig.cache.admin().stats().bytes.total()).isZero();
  }

  @Test
  void aSlowFillThatOverlapsAWriteIsNotStored() {
    Call fill = rig.start(query("a"));
    rig.through(put("a", "new"), "{}");
    fill.answer("{'Items':[],'Count':0}");

    assertThat(rig.holds(query("a"))).isFalse();
  }

  @Test
  void aSlowFillDoesNotReplaceTheItemThatAWriteStored() {
    Call write = rig.start(put("a", "new"));
    rig.pass(Duration.ofMillis(1));
    Call fill = rig.start(get("a"));
    write.answer("{}");
    fill.answer(found("a", "old"));

    assertThat(rig.hit(get("a")).json()).isEqualTo(json(found("a", "new")));
  }

  @Test
  void aReaderThatArrivesAfterTheWriteDoesNotJoinTheOlderFill() {
    Call older = rig.start(query("a"));
    rig.through(put("a", "new"), "{}");

    CompletableFuture<Reply> late = rig.send(query("a"));
    older.answer("{'Count':0}");
    assertThat(late).isNotDone();
    rig.next().answer("{'Count':1}");

    assertThat(late.join().json()).isEqualTo(json("{'Count':1}"));
  }

  @Test
  void twoWriteRepliesOutOfOrderLeaveNoEntry() {
    Call committedFirst = rig.start(put("a", "first"));
    Call committedLast = rig.start(put("a", "last"));
    committedLast.answer("{}");
    committedFirst.answer("{}");

    assertThat(rig.holds(get("a"))).isFalse();
  }

  @Test
  void aWriteStoresNothingIfItsTableWasKilledMeanwhile() {
    Call write = rig.start(put("a", "mine"));
    rig.cache.changes().tableChanged("orders");
    write.answer("{}");

    assertThat(rig.holds(get("a"))).isFalse();
  }

  @Test
  void aWriteKillsBeforeItsClientIsAnswered() {
    rig.fill(query("a"));
    CompletableFuture<Boolean> heldWhenAnswered =
        rig.send(put("a", "new")).thenApply(reply -> rig.holds(query("a")));
    rig.next().answer("{}");

    assertThat(heldWhenAnswered).isCompletedWithValue(false);
  }

  @Test
  void aWriteSentUnderAnOldSchemaKillsEntriesOfTheNewIndex() {
    rig.description = Rig.ok(Rig.SCHEMA.replace("GlobalSecondaryIndexes", "Absent"));
    Call write = rig.start(put("a", "x"));
    rig.description = Rig.ok(Rig.SCHEMA);
    rig.through(Rig.request(Operation.UPDATE_TABLE, "{'TableName':'orders'}"), "{}");
    rig.fill(Rig.indexQuery("x"));
    write.answer("{}");

    assertThat(rig.holds(Rig.indexQuery("x"))).isFalse();
  }

  @Test
  void aThousandConcurrentMissesShareOneFill() {
    List<CompletableFuture<Reply>> readers =
        Stream.generate(() -> rig.send(get("a"))).limit(1000).toList();
    rig.next().answer(found("a", "x"));

    assertThat(readers).allMatch(reader -> reader.join().json().equals(json(found("a", "x"))));
    assertThat(rig.cache.admin().stats().sharedFills.sum()).isEqualTo(999);
  }

  @Test
  void readersOfAFillThatNeverEndsGetAnErrorAtTheDeadline() {
    CompletableFuture<Reply> leader = rig.send(get("a"));
    CompletableFuture<Reply> joiner = rig.send(get("a"));
    Call stuck = rig.next();
    rig.pass(Duration.ofSeconds(12));

    assertThat(List.of(leader, joiner)).allMatch(r -> r.join().is(ErrorType.SERVICE_UNAVAILABLE));
    stuck.answer(found("a", "late"));
    assertThat(rig.holds(get("a"))).isFalse();
  }
}
