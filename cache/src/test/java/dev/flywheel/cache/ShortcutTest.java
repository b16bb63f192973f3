package dev.flywheel.cache;

import static dev.flywheel.cache.Rig.controlled;
import static dev.flywheel.cache.Rig.found;
import static dev.flywheel.cache.Rig.get;
import static dev.flywheel.cache.Rig.item;
import static dev.flywheel.cache.Rig.json;
import static dev.flywheel.cache.Rig.key;
import static dev.flywheel.cache.Rig.put;
import static dev.flywheel.cache.Rig.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.stats.HitPath;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hits that are answered without being parsed. */
class ShortcutTest {
  private final Rig rig = new Rig();

  @BeforeEach
  void cacheSomeItems() {
    for (String pk : List.of("a", "b", "c", "d", "S", "é")) {
      rig.through(put(pk, "of " + pk), "{}");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'TableName':'orders','Key':{'pk':{'S':'%s'},'sk':{'N':'1'}}}",
        "{'Key': {'sk': {'N': '1'}, 'pk': {'S' :\n'%s'}}, 'TableName': 'orders'}",
        "{'TableName':'" + Rig.ARN + "','Key':{'pk':{'S':'%s','N':null},'sk':{'N':'1'}}}"
      })
  void aKeyTakesItOnItsFirstReadOnceOthersWereReadInTheSameWay(String form) {
    Function<String, Request> read = pk -> request(Operation.GET_ITEM, form.formatted(pk));
    teach(read.apply("a"), read.apply("b"));

    for (String pk : List.of("c", "S", "é")) {
      assertThat(byShortcut(read.apply(pk)).json()).isEqualTo(json(found(pk, "of " + pk)));
    }
  }

  @Test
  void itProjectsAndReportsCapacityAsTheRequestAsks() {
    String more = ",'ProjectionExpression':'g','ReturnConsumedCapacity':'TOTAL'";
    teach(get("a", more), get("b", more));

    for (int i = 0; i < 3; i++) {
      assertThat(byShortcut(get("c", more)).json())
          .isEqualTo(
              json(
                  "{'Item':{'g':{'S':'of c'}},"
                      + "'ConsumedCapacity':{'TableName':'orders','CapacityUnits':0.0}}"));
    }
    rig.through(put("c", "new"), "{}");
    assertThat(byShortcut(get("c", more)).json().at("/Item/g/S").asText()).isEqualTo("new");
  }

  @Test
  void aNewChoiceOfCachedKeysTakesItAndCountsEachKey() {
    teach(batch("a", "b"), batch("b", "c"));
    long before = rig.stats().hits.total();

    Reply reply = byShortcut(batch("d", "a"));

    assertThat(reply.json()).isEqualTo(json(Rig.batch(item("d", "of d"), item("a", "of a"))));
    assertThat(reply.table()).isEqualTo("orders");
    assertThat(rig.stats().hits.total() - before).isEqualTo(2);
  }

  @Test
  void aBatchThatNamesAKeyTwiceIsLeftToTheBackend() {
    teach(batch("a", "b"), batch("b", "c"));

    assertThat(rig.start(batch("a", "a")).request().body()).isEqualTo(batch("a", "a").body());
  }

  @Test
  void aKeyThatIsSpelledOtherwiseIsReadInFullAndThenGetsAMemoOfItsOwn() {
    teach(get("a"), get("b"));

    for (Request read :
        List.of(
            get("\\u0063"),
            request(
                Operation.GET_ITEM,
                "{'TableName':'orders','Key':{'pk':{'S':'c'},'sk':{'N':'1.0'}}}"))) {
      teach(read, read);
      assertThat(byShortcut(read).json()).isEqualTo(json(found("c", "of c")));
    }
  }

  @Test
  void whatIsNotJsonNeverFindsTheKeyThatItResembles() {
    rig.through(put("line\\nbreak", "x"), "{}");
    rig.through(put("back\\\\slash", "x"), "{}");
    teach(get("a"), get("b"));

    assertThat(rig.holds(get("line\\nbreak"))).isTrue();
    assertThat(rig.holds(get("line\nbreak"))).isFalse();
    assertThat(rig.holds(get("back\\slash"))).isFalse();
    assertThat(rig.holds(get(""))).isFalse();
  }

  @Test
  void aValueOutsideTheKeysIsNeverTakenForOne() {
    String form = "{'TableName':'orders','Key':{'pk':{'S':'%s','X':{'S':'%s'}},'sk':{'N':'1'}}}";
    for (int i = 0; i < 3; i++) {
      rig.hit(request(Operation.GET_ITEM, form.formatted("a", "1")));
    }
    String otherItem = form.formatted("a", "1").replace("'N':'1'", "'N':'2'");

    assertThat(rig.holds(request(Operation.GET_ITEM, otherItem))).isFalse();
  }

  @Test
  void itHeedsAgeAndInvalidation() {
    teach(get("a"), get("b"));
    rig.pass(Duration.ofSeconds(5));
    CacheControl young = new CacheControl(Duration.ofSeconds(1).toNanos(), false);

    assertThat(rig.holds(controlled(get("c"), young))).isFalse();
    rig.cache.changes().tableChanged("orders");
    assertThat(rig.holds(get("d"))).isFalse();
  }

  @Test
  void aNewSchemaGetsANewTemplate() {
    teach(get("a"), get("b"));
    rig.description = Rig.ok(Rig.SCHEMA.replace("first", "second"));
    rig.through(request(Operation.UPDATE_TABLE, "{'TableName':'orders'}"), "{}");
    assertThat(rig.holds(get("c"))).isFalse();

    cacheSomeItems();
    rig.hit(get("a"));

    assertThat(byShortcut(get("c")).json()).isEqualTo(json(found("c", "of c")));
  }

  private static Request batch(String first, String second) {
    return request(
        Operation.BATCH_GET_ITEM,
        "{'RequestItems':{'orders':{'Keys':[%s,%s]}}}".formatted(key(first), key(second)));
  }

  private void teach(Request first, Request second) {
    long before = count(HitPath.FULL);
    rig.hit(first);
    rig.hit(second);
    assertThat(count(HitPath.FULL) - before).isEqualTo(2);
  }

  private Reply byShortcut(Request read) {
    long before = count(HitPath.SHORTCUT);
    Reply reply = rig.hit(read);
    assertThat(count(HitPath.SHORTCUT) - before).as("hits by the shortcut").isEqualTo(1);
    return reply;
  }

  private long count(HitPath path) {
    return rig.cache.admin().stats().hitRequests.get(path);
  }
}
