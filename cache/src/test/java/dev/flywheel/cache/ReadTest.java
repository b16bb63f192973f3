package dev.flywheel.cache;

import static dev.flywheel.cache.Rig.found;
import static dev.flywheel.cache.Rig.get;
import static dev.flywheel.cache.Rig.json;
import static dev.flywheel.cache.Rig.key;
import static dev.flywheel.cache.Rig.query;
import static dev.flywheel.cache.Rig.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.Rig.Call;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.cache.stats.RemovalCause;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadTest {
  private final Rig rig = new Rig();

  @Test
  void fillsAreConsistentExceptOnGlobalIndexes() {
    assertThat(rig.start(get("a")).json().path("ConsistentRead").asBoolean()).isTrue();
    assertThat(rig.start(query("a")).json().path("ConsistentRead").asBoolean()).isTrue();
    assertThat(rig.start(Rig.indexQuery("x")).json().path("ConsistentRead").asBoolean()).isFalse();
  }

  @Test
  void absencesAreCachedAndProjectionsComeFromTheWholeItem() {
    rig.through(get("absent"), "{}");
    Reply first = rig.through(get("a", ",'ProjectionExpression':'g'"), found("a", "x"));

    assertThat(first.json()).isEqualTo(json("{'Item':{'g':{'S':'x'}}}"));
    assertThat(rig.hit(get("a")).json()).isEqualTo(json(found("a", "x")));
    assertThat(rig.hit(get("a", ",'AttributesToGet':['no']")).json())
        .isEqualTo(json("{'Item':{}}"));
    assertThat(rig.hit(get("absent", ",'ProjectionExpression':'g'")).json()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'Key':{'sk':{'N':'+10.0E-1'},'pk':{'S':'\\u0061'}}, 'TableName':'orders'}",
        "{'TableName':'" + Rig.ARN + "','Key':{'pk':{'S':'a'},'sk':{'N':'01'}}}",
        "{'TableName':'orders','Key':{'pk':{'S':'a'},'sk':{'N':'1'}},'ConsistentRead':false}"
      })
  void otherSpellingsOfAKeyHit(String body) {
    rig.through(get("a"), found("a", "x"));
    assertThat(rig.holds(request(Operation.GET_ITEM, body))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'TableName':'orders','Key':{'pk':{'S':'?'},'sk':{'N':'1'}},'ConsistentRead':true}",
        "{'TableName':'orders','Key':{'pk':{'S':'?'},'sk':{'N':'1'}},'NewParameter':1}",
        "{'TableName':'orders','Key':{'pk':{'S':'?'},'sk':{'S':'1'}}}",
        "{'TableName':'orders','Key':{'pk':{'S':'\\ud800'},'sk':{'N':'1'}}}",
        "{'TableName':'orders','Key':{'pk':{'S':'?'},'sk':{'N':'1'},'x':{'N':'1'}}}",
        "{'TableName':'orders','Key':{'pk':{'S':'?','N':'1'},'sk':{'N':'1'}}}",
        "{'TableName':'orders','Key':{'pk':{'S':'?'},'sk':{'N':'1'}}} {}",
        "{'TableName':'x','TableName':'orders','Key':{'pk':{'S':'?'},'sk':{'N':'1'}}}",
        "{'TableName':'orders','Key':{'pk':{'S':'?'},'sk':{'N':'1'}},'ReturnConsumedCapacity':'x'}",
        "{'TableName':'orders','Key':{'pk':{'S':'?'},'sk':{'N':'1'}},"
            + "'ExpressionAttributeNames':{'#unused':'g'}}",
        "{'TableName':'arn:aws:dynamodb:us-east-1:222222222222:table/orders',"
            + "'Key':{'pk':{'S':'?'},'sk':{'N':'1'}}}"
      })
  void whatIsNotSurelyTheSameGoesThroughUntouched(String body) {
    rig.through(get("?"), found("?", "x"));
    Request request = request(Operation.GET_ITEM, body);

    CompletableFuture<Reply> reply = rig.send(request);
    Call call = rig.next();
    call.answer("{}");

    assertThat(call.request().body()).isEqualTo(request.body());
    assertThat(reply.join().outcome()).isEqualTo(CacheOutcome.BYPASS);
  }

  @Test
  void aQueryIsKeyedByEveryParameterButNotByTheirOrder() {
    String values = "'ExpressionAttributeValues':{':v':{'S':'a'},':n':{'N':'1'}}";
    String condition = "'KeyConditionExpression':'pk = :v AND sk > :n'";
    String body = "{'TableName':'orders'," + condition + "," + values + "}";
    rig.fill(request(Operation.QUERY, body));

    String reordered =
        "{'ExpressionAttributeValues':{':n':{'N':'1'},':v':{'S':'a'}}, %s,'TableName':'orders'}";
    assertThat(rig.holds(request(Operation.QUERY, reordered.formatted(condition)))).isTrue();
    assertThat(rig.holds(request(Operation.QUERY, body.replace("'1'", "'2'")))).isFalse();
    assertThat(rig.holds(request(Operation.QUERY, body.replace("{'T", "{'Limit':1,'T")))).isFalse();
    assertThat(rig.holds(request(Operation.SCAN, body))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'ConsumedCapacity':{'TableName':'orders','CapacityUnits':3.0}, 'Count':1}",
        "{'Count':1 , 'ConsumedCapacity':{'TableName':'orders','CapacityUnits':3.0} }\n"
      })
  void capacityIsWhatTheBackendConsumed(String answer) {
    Request asking = query("a").with("ReturnConsumedCapacity", json("{'v':'TOTAL'}").get("v"));
    CompletableFuture<Reply> leader = rig.send(asking);
    CompletableFuture<Reply> joiner = rig.send(asking);
    rig.next().answer(answer);

    String zero = "{'Count':1,'ConsumedCapacity':{'TableName':'orders','CapacityUnits':0.0}}";
    assertThat(leader.join().json()).isEqualTo(json(answer));
    assertThat(joiner.join().json()).isEqualTo(json(zero));
    assertThat(rig.hit(asking).json()).isEqualTo(json(zero));
    assertThat(rig.hit(query("a")).json()).isEqualTo(json("{'Count':1}"));
    assertThat(rig.stats().readUnitsSaved()).isEqualTo(4 * 1.5 - 3);
  }

  @Test
  void aFillThatIamForbidsFallsBackToTheClientsOwnRequest() {
    Request projected = get("a", ",'ProjectionExpression':'g'");
    CompletableFuture<Reply> reply = rig.send(projected);
    rig.next().fail(ErrorType.ACCESS_DENIED);
    Call own = rig.next();
    own.answer("{'Item':{}}");

    assertThat(own.request()).isSameAs(projected);
    assertThat(reply.join().isOk()).isTrue();
    assertThat(rig.holds(get("a"))).isFalse();
  }

  @Test
  void aRequestCanBoundItsOwnStaleness() {
    rig.through(get("a"), found("a", "old"));
    rig.pass(Duration.ofSeconds(5));

    assertThat(rig.holds(within(6))).isTrue();
    assertThat(rig.holds(within(4))).isFalse();
    rig.through(within(0), found("a", "new"));
    assertThat(rig.holds(within(0))).isFalse();
    assertThat(rig.hit(get("a")).json()).isEqualTo(json(found("a", "new")));
  }

  @Test
  void aHotEntryIsRefreshedBeforeItExpiresAndAColdOneIsNot() {
    rig.through(get("hot"), found("hot", "old"));
    rig.through(get("cold"), found("cold", "old"));
    for (int second = 0; second < 300; second++) {
      rig.pass(Duration.ofSeconds(1));
      rig.hit(get("hot"));
      if (!rig.calls.isEmpty()) {
        rig.next().answer(found("hot", "new"));
      }
    }

    assertThat(rig.hit(get("hot")).json()).isEqualTo(json(found("hot", "new")));
    assertThat(rig.cache.admin().stats().refreshes.sum()).isEqualTo(1);
    assertThat(rig.holds(get("cold"))).isFalse();
  }

  @Test
  void theBudgetBoundsBothCaches() {
    Rig small = new Rig(Rig.SETTINGS.withMaxBytes(10_000), false);
    for (int i = 0; i < 100; i++) {
      small.through(get("k" + i), found("k" + i, "x"));
      small.fill(query("k" + i));
    }

    assertThat(small.cache.admin().stats().bytes.total()).isBetween(9000L, 10_000L);
    assertThat(small.cache.admin().stats().removals.get(RemovalCause.SIZE)).isGreaterThan(150);
    assertThat(small.cache.admin().heldScopes()).isLessThan(40);
  }

  @Test
  void aTableThatIsOffHasItsRequestsForwardedUnchanged() {
    Rig off =
        new Rig(
            Rig.SETTINGS.withTables(TableSettings.DEFAULTS, Map.of("orders", TableSettings.OFF)),
            false);
    for (Request request : new Request[] {get("a"), get("a"), query("a"), Rig.put("a", "x")}) {
      Call call = off.start(request);
      call.answer("{}");
      assertThat(call.request()).isSameAs(request);
    }
  }

  @Test
  void scansAreCachedOnlyWhereSwitchedOn() {
    Request scan = request(Operation.SCAN, "{'TableName':'orders'}");
    TableSettings on = new TableSettings(Duration.ofMinutes(1), Duration.ofMinutes(1), true);
    Rig scanning = new Rig(Rig.SETTINGS.withTables(on, Map.of()), false);
    rig.fill(scan);
    scanning.fill(scan);

    assertThat(rig.holds(scan)).isFalse();
    assertThat(scanning.holds(scan)).isTrue();
    scanning.through(Rig.put("any", "x"), "{}");
    assertThat(scanning.holds(scan)).isFalse();
  }

  @Test
  void aBatchIsServedKeyByKeyAndUnprocessedIsNotAbsent() {
    rig.through(get("held"), found("held", "x"));
    String keys = String.join(",", key("held"), key("there"), key("absent"), key("left"));
    CompletableFuture<Reply> reply =
        rig.send(
            request(
                Operation.BATCH_GET_ITEM,
                "{'RequestItems':{'orders':{'ProjectionExpression':'g','Keys':[" + keys + "]}}}"));
    Call fill = rig.next();
    fill.answer(
        "{'Responses':{'orders':[%s]},'UnprocessedKeys':{'orders':{'ConsistentRead':true,'Keys':[%s]}}}"
            .formatted(Rig.item("there", "y"), key("left")));

    assertThat(fill.json().at("/RequestItems/orders/Keys")).hasSize(3);
    assertThat(reply.join().outcome()).isEqualTo(CacheOutcome.PARTIAL);
    assertThat(reply.join().json())
        .isEqualTo(
            json(
                "{'Responses':{'orders':[{'g':{'S':'x'}},{'g':{'S':'y'}}]},'UnprocessedKeys':"
                    + "{'orders':{'ProjectionExpression':'g','Keys':[%s]}}}"
                        .formatted(key("left"))));
    assertThat(rig.hit(get("there")).json()).isEqualTo(json(found("there", "y")));
    assertThat(rig.hit(get("absent")).json()).isEmpty();
    assertThat(rig.holds(get("left"))).isFalse();
  }

  @Test
  void aThrottledBatchReturnsItsHitsOrElseTheError() {
    Request batch =
        request(
            Operation.BATCH_GET_ITEM,
            "{'RequestItems':{'orders':{'Keys':[" + key("a") + "," + key("b") + "]}}}");
    CompletableFuture<Reply> cold = rig.send(batch);
    rig.next().fail(ErrorType.THROTTLING);
    rig.through(get("a"), found("a", "x"));
    CompletableFuture<Reply> warm = rig.send(batch);
    rig.next().fail(ErrorType.THROTTLING);

    assertThat(cold.join().is(ErrorType.THROTTLING)).isTrue();
    assertThat(warm.join().json().at("/Responses/orders/0")).isEqualTo(json(Rig.item("a", "x")));
    assertThat(warm.join().json().at("/UnprocessedKeys/orders/Keys/0")).isEqualTo(json(key("b")));
  }

  @Test
  void aMissingDescribeTableRightIsNamedInTheReply() {
    rig.description = Reply.error(ErrorType.ACCESS_DENIED, "no");
    Reply reply = rig.through(get("a"), found("a", "x"));

    assertThat(reply.outcome()).isEqualTo(CacheOutcome.BYPASS);
    assertThat(reply.detail()).contains("dynamodb:DescribeTable");
  }

  @Test
  void aTableRecreatedBehindTheProxyIsNoticed() {
    rig.through(get("a"), found("a", "x"));
    rig.pass(Duration.ofSeconds(10));
    assertThat(rig.holds(get("a"))).isTrue();

    rig.description = Rig.ok(Rig.SCHEMA.replace("first", "second"));
    rig.pass(Duration.ofSeconds(10));
    assertThat(rig.holds(get("a"))).isFalse();
  }

  private static Request within(int seconds) {
    Operation get = Operation.GET_ITEM;
    return new Request(
        get,
        get.target(),
        get("a").body(),
        new CacheControl(Duration.ofSeconds(seconds).toNanos(), false),
        Caller.BACKGROUND);
  }
}
