package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.result.Result;
import dev.flywheel.protocol.table.TableSchema;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A cache over a {@link SimulatedBackend} whose steps run by themselves, with one table. Its items
 * have a string pk and a number sk; the global index byScore is on the string g and the number
 * score.
 */
final class Feed {
  final SimulatedBackend backend;
  final CachingBackend cache;
  final String table;
  final TableSchema schema;

  Feed(Stores stores, Duration lag, Function<String, CacheSettings> settingsForTable) {
    table = stores.newTableName();
    backend = new SimulatedBackend(stores, lag);
    schema =
        backend.createTable(
            Rig.json(
                """
            {'TableName':'%s','BillingMode':'PAY_PER_REQUEST',
             'AttributeDefinitions':[{'AttributeName':'pk','AttributeType':'S'},{'AttributeName':'sk','AttributeType':'N'},
               {'AttributeName':'g','AttributeType':'S'},{'AttributeName':'score','AttributeType':'N'}],
             'KeySchema':[{'AttributeName':'pk','KeyType':'HASH'},{'AttributeName':'sk','KeyType':'RANGE'}],
             'GlobalSecondaryIndexes':[{'IndexName':'byScore','Projection':{'ProjectionType':'ALL'},
               'KeySchema':[{'AttributeName':'g','KeyType':'HASH'},{'AttributeName':'score','KeyType':'RANGE'}]}]}
            """
                    .formatted(table)));
    cache = backend.cache(settingsForTable.apply(table));
  }

  Feed(Stores stores, Duration lag) {
    this(stores, lag, table -> Rig.SETTINGS);
  }

  /** Writes items around the proxy, long ago. */
  void load(int count, IntFunction<String> item) {
    for (int from = 0; from < count; from += 25) {
      String puts =
          IntStream.range(from, Math.min(count, from + 25))
              .mapToObj(i -> "{'PutRequest':{'Item':" + item.apply(i) + "}}")
              .collect(Collectors.joining(","));
      backend.commit(
          Rig.request(
              Operation.BATCH_WRITE_ITEM, "{'RequestItems':{'%s':[%s]}}".formatted(table, puts)));
    }
    backend.pass(Duration.ofMinutes(2));
  }

  Reply send(Request request) {
    CompletableFuture<Reply> reply = cache.handle(request);
    backend.drain();
    return reply.getNow(null);
  }

  /** Sends a read, checks it against the store, and returns what the cache did. */
  CacheOutcome read(Request read) {
    Reply reply = send(read);
    Result truth = backend.truth(read).result();
    assertThat(reply.result().saysTheSameAs(truth))
        .as(() -> "the store's answer: " + reply.json())
        .isTrue();
    assertThat(reply.result().lastEvaluatedKey()).isEqualTo(truth.lastEvaluatedKey());
    return reply.outcome();
  }

  /** The operations that have reached the backend since this was last called. */
  List<Operation> calls() {
    List<Operation> calls = backend.calls.stream().map(Request::operation).toList();
    backend.calls.clear();
    return calls;
  }

  void pass(Duration time) {
    backend.pass(time);
    cache.maintain();
  }

  static String row(String pk, int sk, String more) {
    return "{'pk':{'S':'%s'},'sk':{'N':'%d'}%s}".formatted(pk, sk, more);
  }

  static String scored(int sk, int score) {
    return row("p", sk, ",'g':{'S':'all'},'score':{'N':'%d'}".formatted(score));
  }

  Request get(String pk, int sk) {
    return Rig.request(
        Operation.GET_ITEM,
        "{'TableName':'%s','Key':%s,'ReturnConsumedCapacity':'TOTAL'}"
            .formatted(table, row(pk, sk, "")));
  }

  Request put(String item) {
    return Rig.request(Operation.PUT_ITEM, "{'TableName':'%s','Item':%s}".formatted(table, item));
  }

  Request delete(int sk) {
    return Rig.request(
        Operation.DELETE_ITEM, "{'TableName':'%s','Key':%s}".formatted(table, row("p", sk, "")));
  }

  Request transactPut(String item) {
    return Rig.request(
        Operation.TRANSACT_WRITE_ITEMS,
        "{'TransactItems':[{'Put':{'TableName':'%s','Item':%s}}]}".formatted(table, item));
  }

  /** The rows of a partition with a sort key above this, with more parameters after a comma. */
  Request after(String pk, int sk, String more) {
    return Rig.request(
        Operation.QUERY,
        "{'TableName':'%s','KeyConditionExpression':'pk = :p AND sk > :s','ExpressionAttributeValues':{':p':{'S':'%s'},':s':{'N':'%d'}}%s}"
            .formatted(table, pk, sk, more));
  }

  /** The rows of the index with the highest scores. */
  Request top(int limit) {
    return Rig.request(
        Operation.QUERY,
        "{'TableName':'%s','IndexName':'byScore','KeyConditionExpression':'g = :g','ExpressionAttributeValues':{':g':{'S':'all'}},'ScanIndexForward':false,'Limit':%d}"
            .formatted(table, limit));
  }
}
