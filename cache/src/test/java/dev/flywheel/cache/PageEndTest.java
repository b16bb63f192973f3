package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.IntNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the cache says of a page's end and rows, beside a backend that answers as DynamoDB does. */
@ExtendWith(NoErrorsLogged.class)
class PageEndTest {
  private static final String PAD = ",'pad':{'S':'" + "x".repeat(360_000) + "'}";

  private final Rig rig = new Rig();

  @Test
  void aPageThatEndsOnTheFarBoundGetsNoLastKeyAsAMissOrAsAHit() {
    Request firstTwo = query("sk BETWEEN :one AND :n", 2, ",'Limit':2");

    assertThat(rig.through(firstTwo, page(1, 2, "", false)).json().has("LastEvaluatedKey"))
        .isFalse();
    assertThat(rig.hit(firstTwo).json().has("LastEvaluatedKey")).isFalse();
    Request beforeTwo = query("sk BETWEEN :one AND :n", 2, ",'Limit':1");
    assertThat(rig.hit(beforeTwo).json().get("LastEvaluatedKey")).isEqualTo(Rig.json(row(1, "")));
  }

  @Test
  void aStartKeyOnTheFarBoundIsLeftToTheBackend() {
    rig.through(Rig.query("a"), page(1, 3, "", false));
    Request again = query("sk BETWEEN :one AND :n", 2, ",'ExclusiveStartKey':" + row(2, ""));

    assertThat(rig.start(again).request()).isSameAs(again);
  }

  @Test
  void whereOneMegabyteEndedAPageSaysNothingOfAQueryWithOtherBounds() {
    rig.through(Rig.query("a"), page(1, 3, PAD, true));
    rig.through(
        Rig.query("a").with("ExclusiveStartKey", Rig.json(row(3, ""))), page(4, 5, PAD, false));

    assertThat(rig.holds(Rig.query("a"))).isTrue();
    assertThat(rig.holds(query("sk <= :n", 3, ""))).isFalse();
  }

  @Test
  void norDoesALongPageThatItsLimitEnded() {
    Request three = Rig.query("a").with("Limit", IntNode.valueOf(3));
    rig.through(three, page(1, 3, PAD, true));
    rig.fill(Rig.query("a").with("ExclusiveStartKey", Rig.json(row(3, ""))));

    assertThat(rig.holds(three)).isTrue();
    assertThat(rig.holds(Rig.query("a"))).isFalse();
  }

  @Test
  void aSmallPageThatTheBackendCutShortIsNotServedAgain() {
    rig.through(Rig.query("a"), page(1, 2, "", true));

    assertThat(rig.holds(Rig.query("a"))).isFalse();
    assertThat(rig.holds(Rig.query("a").with("Limit", IntNode.valueOf(2)))).isTrue();
  }

  @Test
  void newRowsDoNotTakeAPagePastOneMegabyte() {
    Rig lagging = new Rig(Rig.SETTINGS, true);
    lagging.description =
        Rig.ok(
            Rig.SCHEMA.replace(
                "{'AttributeName':'g','KeyType':'HASH'}",
                "{'AttributeName':'g','KeyType':'HASH'},{'AttributeName':'sk','KeyType':'RANGE'}"));
    String inIndex = PAD + ",'g':{'S':'x'}";
    lagging.through(Rig.put("a", "x").with("Item", Rig.json(row(0, inIndex))), "{}");

    Reply page = lagging.through(Rig.indexQuery("x"), page(1, 3, inIndex, false));

    assertThat(page.json().findValuesAsText("N")).containsExactly("0", "1", "2", "2");
    assertThat(page.json().has("LastEvaluatedKey")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1500})
  void anItemWhoseKeyTheIndexCannotHoldStaysOutOfIt(int length) {
    rig.description =
        Rig.ok(
            Rig.SCHEMA
                .replace(
                    "{'AttributeName':'g','AttributeType':'S'}",
                    "{'AttributeName':'g','AttributeType':'S'},{'AttributeName':'s','AttributeType':'S'}")
                .replace(
                    "{'AttributeName':'g','KeyType':'HASH'}",
                    "{'AttributeName':'g','KeyType':'HASH'},{'AttributeName':'s','KeyType':'RANGE'}"));
    rig.fill(Rig.indexQuery("x"));
    String olderThanTheIndex = row(1, ",'g':{'S':'x'},'s':{'S':'" + "s".repeat(length) + "'}");

    rig.through(Rig.update("a", "note", ""), "{'Attributes':" + olderThanTheIndex + "}");

    assertThat(rig.hit(Rig.indexQuery("x")).result().items()).isEmpty();
  }

  private static Request query(String condition, int bound, String more) {
    String one = condition.contains(":one") ? ",':one':{'N':'1'}" : "";
    return Rig.request(
        Operation.QUERY,
        "{'TableName':'orders','KeyConditionExpression':'pk = :p AND %s','ExpressionAttributeValues':{':p':{'S':'a'},':n':{'N':'%d'}%s}%s}"
            .formatted(condition, bound, one, more));
  }

  private static String row(int sk, String more) {
    return Feed.row("a", sk, more);
  }

  private static String page(int first, int last, String more, boolean hasLastKey) {
    String page =
        Rig.page(
            IntStream.rangeClosed(first, last)
                .mapToObj(sk -> row(sk, more))
                .toArray(String[]::new));
    return hasLastKey ? "{'LastEvaluatedKey':" + row(last, "") + "," + page.substring(1) : page;
  }
}
