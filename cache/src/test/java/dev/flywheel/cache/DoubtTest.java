package dev.flywheel.cache;

import static dev.flywheel.cache.Rig.found;
import static dev.flywheel.cache.Rig.get;
import static dev.flywheel.cache.Rig.indexQuery;
import static dev.flywheel.cache.Rig.put;
import static dev.flywheel.cache.Rig.query;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.Rig.Call;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import org.junit.jupiter.api.Test;

/** What is stored in an unsettled scope lives a second at most. */
class DoubtTest {
  private Rig rig = new Rig(Rig.SETTINGS, true);

  private boolean outlivesASecond(Request read) {
    rig.through(read, "{}");
    assertThat(rig.holds(read)).isTrue();
    rig.pass(ofSeconds(1));
    return rig.holds(read);
  }

  @Test
  void aWriteOfUnknownOutcomeUnsettlesItsScopesForAMinute() {
    rig.start(put("a", "x")).fail(ErrorType.INTERNAL_SERVER_ERROR);
    rig.pass(ofSeconds(55));

    assertThat(outlivesASecond(get("a"))).isFalse();
    assertThat(outlivesASecond(query("a"))).isFalse();
    assertThat(outlivesASecond(indexQuery("any"))).isFalse();
    assertThat(outlivesASecond(get("b"))).isTrue();
    rig.pass(ofSeconds(1));
    assertThat(outlivesASecond(get("a"))).isTrue();
  }

  @Test
  void aWriteUnsettlesALaggingIndexForTenSeconds() {
    rig.through(put("a", "x"), "{}");

    assertThat(outlivesASecond(indexQuery("x"))).isFalse();
    assertThat(outlivesASecond(indexQuery("y"))).isTrue();
    assertThat(outlivesASecond(query("a"))).isTrue();
    rig.pass(ofSeconds(7));
    assertThat(outlivesASecond(indexQuery("x"))).isTrue();
  }

  @Test
  void theSecondCountsFromTheStartOfTheRequest() {
    rig.through(put("a", "x"), "{}");
    rig.pass(ofMillis(9500));
    Call slow = rig.start(indexQuery("x"));
    rig.pass(ofSeconds(1));
    Call later = rig.start(indexQuery("x"));
    later.fail(ErrorType.THROTTLING);
    slow.answer("{}");

    assertThat(rig.holds(indexQuery("x"))).isFalse();
  }

  @Test
  void pastTheCapOnMarksTheTableIsUnsettled() {
    rig = new Rig(Rig.SETTINGS.withMaxBytes(100_000), true);
    for (int i = 0; i < 100; i++) {
      rig.through(put("a", "g" + i), "{}");
    }

    assertThat(rig.cache.admin().unsettledScopes()).isLessThanOrEqualTo(65);
    assertThat(outlivesASecond(indexQuery("g99"))).isFalse();
  }

  @Test
  void heldDoubtLastsUntilItIsReleased() {
    rig.through(get("a"), found("a", "x"));
    Runnable settle = rig.cache.member().holdUncertain(Scope.named("orders").id());

    assertThat(outlivesASecond(get("a"))).isFalse();
    settle.run();
    assertThat(outlivesASecond(get("a"))).isTrue();
  }

  @Test
  void aBulkLoadUnsettlesItsTableUntilItEnds() {
    String load =
        "{'BulkOperationDescription':{'BulkOperationArn':'a','BulkOperationStatus':'%s'}}";
    rig.through(
        Rig.request(Operation.START_BULK_PUT_ITEMS, "{'TableName':'orders'}"),
        load.formatted("IN_PROGRESS"));
    for (int poll = 0; poll < 10; poll++) {
      rig.pass(ofSeconds(10));
      rig.next().answer(load.formatted("IN_PROGRESS"));
    }
    assertThat(outlivesASecond(get("a"))).isFalse();

    rig.pass(ofSeconds(10));
    rig.next().answer(load.formatted("COMPLETED"));
    rig.pass(ofSeconds(30));
    assertThat(outlivesASecond(get("a"))).isTrue();
  }
}
