package dev.flywheel.cache;

import static dev.flywheel.cache.Rig.found;
import static dev.flywheel.cache.Rig.get;
import static dev.flywheel.cache.Rig.indexQuery;
import static dev.flywheel.cache.Rig.item;
import static dev.flywheel.cache.Rig.page;
import static dev.flywheel.cache.Rig.put;
import static dev.flywheel.cache.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.settings.IndexSettings;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** New lifetimes in a running cache. */
class ReconfigureTest {
  private final Rig rig = new Rig(Rig.SETTINGS, true);
  private final List<Request> reads =
      List.of(get("a"), get("a", ",'ProjectionExpression':'g'"), query("b"), indexQuery("x"));

  @BeforeEach
  void cacheAndLearnShortcuts() {
    rig.through(get("a"), found("a", "x"));
    rig.fill(query("b"), indexQuery("x"));
    for (int i = 0; i < 4; i++) {
      reads.forEach(rig::hit);
    }
  }

  @Test
  void aLongerLifetimeKeepsTheCacheAndAppliesToWhatIsReadNext() {
    lifetimes(Duration.ofHours(1));
    reads.forEach(rig::hit);
    rig.through(get("c"), found("c", "x"));

    rig.pass(Duration.ofMinutes(10));

    rig.hit(get("c"));
  }

  @Test
  void aShorterOneCountsFromWhenEachThingWasRead() {
    rig.pass(Duration.ofSeconds(20));
    lifetimes(Duration.ofSeconds(60));
    reads.forEach(rig::hit);

    rig.pass(Duration.ofSeconds(40));

    assertThat(reads).noneMatch(rig::holds);
  }

  @Test
  void itHoldsForAFillAndAWriteThatWereUnderWay() {
    Rig.Call fill = rig.start(get("c"));
    Rig.Call page = rig.start(query("e"));
    Rig.Call write = rig.start(put("d", "y"));
    lifetimes(Duration.ofSeconds(60));
    fill.answer(found("c", "x"));
    page.answer(page());
    rig.pass(Duration.ofSeconds(30));
    write.answer("{}");

    rig.pass(Duration.ofSeconds(30));

    assertThat(List.of(get("c"), get("d"), query("e"))).noneMatch(rig::holds);
  }

  @Test
  void aTableThatIsSwitchedOffAndOnAgainLacksNoWriteFromBetween() {
    reconfigure(TableSettings.OFF);
    assertThat(reads).noneMatch(rig::holds);
    rig.through(put("a", "y"), "{}");

    reconfigure(TableSettings.DEFAULTS);

    assertThat(rig.start(get("a")).json().path("ConsistentRead").asBoolean()).isTrue();
  }

  @Test
  void anIndexThatWasOffDoesNotKeepAPageThatMayLackAWrite() {
    Duration minutes = Duration.ofMinutes(5);
    TableSettings indexOff =
        new TableSettings(minutes, minutes, false, Duration.ZERO, Map.of("byG", IndexSettings.OFF));
    Rig late = new Rig(Rig.SETTINGS.withTables(indexOff, Map.of()), true);
    late.through(put("a", "x"), "{}");
    late.cache.admin().reconfigure(TableSettings.DEFAULTS, Map.of(), Duration.ofSeconds(1));

    late.through(indexQuery("x"), page());
    late.pass(Duration.ofSeconds(1));
    assertThat(late.holds(indexQuery("x"))).isFalse();

    late.pass(Duration.ofSeconds(11));
    late.through(indexQuery("x"), page(item("a", "x")));
    late.pass(Duration.ofSeconds(2));
    late.hit(indexQuery("x"));
  }

  @Test
  void scansThatAreNoLongerCachedStopHittingAtOnce() {
    Request scan = Rig.request(Operation.SCAN, "{'TableName':'orders'}");
    reconfigure(new TableSettings(Duration.ofMinutes(5), Duration.ofMinutes(5), true));
    rig.fill(scan);
    IntStream.range(0, 4).forEach(i -> rig.hit(scan));

    reconfigure(TableSettings.DEFAULTS);

    assertThat(rig.holds(scan)).isFalse();
    reads.forEach(rig::hit);
  }

  private void lifetimes(Duration ttl) {
    reconfigure(new TableSettings(ttl, ttl, false));
  }

  private void reconfigure(TableSettings orders) {
    rig.cache
        .admin()
        .reconfigure(TableSettings.DEFAULTS, Map.of("orders", orders), Duration.ofSeconds(1));
  }
}
