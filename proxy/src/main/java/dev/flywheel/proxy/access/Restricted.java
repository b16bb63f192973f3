package dev.flywheel.proxy.access;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Call;
import dev.flywheel.protocol.Footprint;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.table.TableNames;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Admits the calls whose footprint is within the rights of a read-only or table-limited key. A call
 * that is not known to be within them is denied.
 */
final class Restricted implements Backend {
  private static final String LIMITED = "it is limited to the data of certain tables";

  /** The rest manage tables, and a replica, a policy or an export reaches beyond its table. */
  private static final Set<Operation> WITHIN_THEIR_TABLES =
      EnumSet.of(
          Operation.DESCRIBE_LIMITS,
          Operation.DESCRIBE_TABLE,
          Operation.DESCRIBE_TIME_TO_LIVE,
          Operation.LIST_STREAMS,
          Operation.DESCRIBE_STREAM,
          Operation.GET_SHARD_ITERATOR);

  private final Backend backend;
  private final AccessKey key;
  private final IteratorSeals seals = new IteratorSeals();
  private final Map<String, String> ownArns = new ConcurrentHashMap<>();

  Restricted(Backend backend, AccessKey key) {
    this.backend = backend;
    this.key = key;
  }

  @Override
  public CompletableFuture<Reply> handle(Request request) {
    try {
      if (key.readOnly() && !onlyReads(request)) {
        return denied(request, "it is read-only");
      }
      return key.tables() == null ? backend.handle(request) : limited(request, key.tables());
    } catch (DynamoException unreadable) {
      return completedFuture(Reply.error(unreadable));
    }
  }

  /** PartiQL that we cannot parse has no known tables, and might do more than it seems to. */
  private static boolean onlyReads(Request request) {
    return request.operation().effect().onlyReads()
        || (request.footprint().effect().onlyReads() && request.footprint().tables() != null);
  }

  private CompletableFuture<Reply> limited(Request request, Set<String> allowed) {
    if (request.operation() == Operation.GET_RECORDS) {
      return getRecords(request);
    }
    Footprint footprint = request.footprint();
    if (footprint.tables() == null && request.call() instanceof Call.Invalid invalid) {
      return completedFuture(Reply.error(invalid.error()));
    }
    boolean onItems =
        footprint.effect() == Effect.READS_ITEMS || footprint.effect() == Effect.WRITES_ITEMS;
    if (footprint.tables() == null
        || !(onItems || WITHIN_THEIR_TABLES.contains(request.operation()))) {
      return denied(request, LIMITED);
    }
    for (String table : footprint.tables()) {
      if (allowed.contains(table)) {
        continue;
      }
      // A name and an ARN are one table only if the ARN is that table's own, not another account's.
      String name = TableNames.nameIn(table);
      String arn = ownArns.get(name);
      if (arn == null && allowed.stream().map(TableNames::nameIn).anyMatch(name::equals)) {
        return learnArn(name).thenCompose(description -> afterLearning(request, description));
      }
      if (arn == null
          || !(table.equals(name)
              ? allowed.contains(arn)
              : table.equals(arn) && allowed.contains(name))) {
        return denied(request, LIMITED);
      }
    }
    return request.operation() == Operation.GET_SHARD_ITERATOR
        ? backend.handle(request).thenApply(reply -> seals.seal(reply, "ShardIterator"))
        : backend.handle(request);
  }

  private CompletableFuture<Reply> getRecords(Request request) {
    String iterator = seals.open(request.json().path("ShardIterator").asText());
    return iterator == null
        ? denied(request, "the shard iterator was not issued to it")
        : backend
            .handle(request.with("ShardIterator", TextNode.valueOf(iterator)))
            .thenApply(reply -> seals.seal(reply, "NextShardIterator"));
  }

  private CompletableFuture<Reply> learnArn(String name) {
    return backend
        .handle(Request.of(Operation.DESCRIBE_TABLE, Json.object().put("TableName", name)))
        .thenApply(
            reply -> {
              if (reply.isOk()) {
                ownArns.put(name, reply.json().path("Table").path("TableArn").asText());
              }
              return reply;
            });
  }

  /** The backend's failure is passed on as it is, so that clients retry one that will pass. */
  private CompletableFuture<Reply> afterLearning(Request request, Reply description) {
    return description.isOk() ? handle(request) : completedFuture(description);
  }

  private CompletableFuture<Reply> denied(Request request, String reason) {
    String message =
        "Access key %s is not authorized to perform this dynamodb:%s, because %s"
            .formatted(key.id(), request.operation().wireName(), reason);
    return completedFuture(Reply.error(ErrorType.ACCESS_DENIED, message));
  }
}
