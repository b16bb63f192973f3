package dev.flywheel.cache;

import static dev.flywheel.cache.Rig.found;
import static dev.flywheel.cache.Rig.get;
import static dev.flywheel.cache.Rig.json;
import static dev.flywheel.cache.Rig.put;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.Rig.Call;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.stats.HotKey;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.value.ValueJson;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The audit, shadow mode and hot keys. */
@ExtendWith(NoErrorsLogged.class)
class MeasuringTest {
  private Rig rig = new Rig(CacheSettings.DEFAULTS, false);

  private void hit(String pk, int times) {
    for (int i = 0; i < times; i++) {
      rig.hit(get(pk));
    }
  }

  /** Saves enough to pay for an audit, and returns its re-read. */
  private Call audit() {
    rig.through(get("a"), found("a", "cached"));
    hit("a", 250);
    rig.pass(ofSeconds(1));
    hit("a", 1);
    return rig.next();
  }

  @Test
  void theAuditCountsAndDropsAStaleEntry() {
    Call reread = audit();
    reread.answer(found("a", "written outside"));

    assertThat(reread.json().path("ConsistentRead").asBoolean()).isTrue();
    assertThat(rig.holds(get("a"))).isFalse();
    rig.pass(ofSeconds(1));
    assertThat(rig.stats().stale.sum()).isEqualTo(1);
  }

  @Test
  void aWriteThatRacedWithTheAuditIsNotStaleness() {
    Call reread = audit();
    Call committed = rig.start(put("a", "ours"));
    reread.answer(found("a", "ours"));
    rig.pass(ofSeconds(5));
    committed.answer("{}");
    rig.pass(ofSeconds(5));

    assertThat(rig.stats().audited.sum()).isEqualTo(1);
    assertThat(rig.stats().stale.sum()).isZero();
  }

  @Test
  void theAuditKeepsToItsBudgetAndItsInterval() {
    rig.through(get("a"), found("a", "x"));
    auditsOver(40, 25);
    assertThat(rig.stats().audited.sum()).as("1% of 500 units").isBetween(4L, 5L);

    long before = rig.stats().audited.sum();
    auditsOver(40, 1000);
    assertThat(rig.stats().audited.sum() - before).as("in ten seconds").isBetween(9L, 10L);
  }

  private void auditsOver(int periods, int hitsEach) {
    for (int period = 0; period < periods; period++) {
      rig.pass(ofMillis(250));
      hit("a", hitsEach);
      while (!rig.calls.isEmpty()) {
        rig.calls.remove().answer(found("a", "x"));
      }
    }
  }

  @Test
  void aShadowForwardsEverythingUnchangedAndCountsWhatWouldHaveBeen() {
    rig = new Rig(CacheSettings.DEFAULTS.withShadow(true), false);
    Request update = Rig.update("b", "note", "");
    Call write = rig.start(update);
    write.answer("{}");
    rig.through(get("b"), found("b", "x"));
    rig.through(get("a"), found("a", "x"));
    rig.through(get("a"), found("a", "x"));
    Reply outside = rig.through(get("a"), found("a", "written outside"));
    rig.pass(ofSeconds(1));

    assertThat(write.request()).isSameAs(update);
    assertThat(outside.json()).isEqualTo(json(found("a", "written outside")));
    assertThat(rig.stats().hits.total()).isEqualTo(3);
    assertThat(rig.stats().misses.total()).isEqualTo(1);
    assertThat(rig.stats().stale.sum()).isEqualTo(1);
  }

  @Test
  void hotKeysAreRankedWithTheirRates() {
    rig = new Rig();
    rig.through(get("warm"), "{}");
    rig.through(get("hot"), "{}");
    for (int i = 0; i < 250; i++) {
      hit("hot", 3);
      hit("warm", 1);
    }
    rig.pass(ofSeconds(1));

    List<HotKey> hottest = rig.cache.admin().hottest("orders", 1);
    assertThat(hottest).hasSize(1);
    assertThat(ValueJson.write(hottest.get(0).key())).isEqualTo(json(Rig.key("hot")));
    assertThat(hottest.get(0).readsPerSecond()).isBetween(700.0, 800.0);
  }

  @Test
  void theSwitchForwardsUnchangedAndLeavesNothingStale() {
    rig = new Rig();
    rig.through(get("a"), found("a", "old"));
    rig.cache.admin().switchCaching("orders", false);
    Request read = get("a");
    assertThat(rig.start(read).request()).isSameAs(read);

    Call write = rig.start(put("a", "new"));
    rig.cache.admin().switchCaching("orders", true);
    rig.through(get("a"), found("a", "old"));
    write.answer("{}");
    assertThat(rig.holds(get("a"))).isFalse();
  }
}
