package dev.flywheel.proxy.access;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.table.TableNames;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A backend as a read-only or table-limited key may use it. What is not known to be fine is not.
 */
final class Restricted implements Backend {
  private static final String LIMITED = "it is limited to the data of certain tables";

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
      if (key.readOnly() && !Needs.onlyReads(request)) {
        return denied(request, "it is read-only");
      }
      return key.tables() == null ? backend.handle(request) : limited(request, key.tables());
    } catch (DynamoException unreadable) {
      return CompletableFuture.completedFuture(Reply.error(unreadable));
    }
  }

  private CompletableFuture<Reply> limited(Request request, Set<String> allowed) {
    if (request.operation() == Operation.GET_RECORDS) {
      String iterator = seals.open(request.json().path("ShardIterator").asText());
      return iterator == null
          ? denied(request, "the shard iterator was not issued to it")
          : backend
              .handle(request.with("ShardIterator", TextNode.valueOf(iterator)))
              .thenApply(reply -> seals.seal(reply, "NextShardIterator"));
    }
    Set<String> needed = Needs.tables(request);
    if (needed == null) {
      return denied(request, LIMITED);
    }
    for (String table : needed) {
      String name = TableNames.nameIn(table);
      if (allowed.contains(table)) {
        continue;
      }
      // An ARN stands for an allowed name only if it is that table's own, not another account's.
      if (allowed.contains(name) && !ownArns.containsKey(name)) {
        return learnArn(name).thenCompose(reply -> afterLearning(request, reply));
      }
      if (!table.equals(ownArns.get(name))) {
        return denied(request, LIMITED);
      }
    }
    return request.operation() == Operation.GET_SHARD_ITERATOR
        ? backend.handle(request).thenApply(reply -> seals.seal(reply, "ShardIterator"))
        : backend.handle(request);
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
    return description.isOk() ? handle(request) : CompletableFuture.completedFuture(description);
  }

  private CompletableFuture<Reply> denied(Request request, String reason) {
    String message =
        "Access key %s is not authorized to perform this dynamodb:%s, because %s"
            .formatted(key.id(), request.operation().wireName(), reason);
    return CompletableFuture.completedFuture(Reply.error(ErrorType.ACCESS_DENIED, message));
  }
}
