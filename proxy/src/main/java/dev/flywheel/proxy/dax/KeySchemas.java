package dev.flywheel.proxy.dax;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.table.TableSchema;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The schemas by which DAX's keys are read, since a key travels without names or types. A table's
 * is the one that a client was last told. Clients keep theirs, and so, after a table is created
 * again with another key, an old client's key still means what it meant, and the backend refuses
 * it.
 */
final class KeySchemas {
  private static final int MAX_TABLES = 10_000;

  /** Some tables' schemas, or the reply to the DescribeTable that failed. */
  record Found(Map<String, TableSchema> tables, @Nullable Reply failure) {}

  /** Backends differ in their rights, so they share no answers that are under way. */
  private record Question(Backend backend, String table) {}

  private final Cache<String, TableSchema> known =
      Caffeine.newBuilder().maximumSize(MAX_TABLES).executor(Runnable::run).build();
  private final Map<Question, CompletableFuture<Found>> underWay = new ConcurrentHashMap<>();
  private final AtomicLong version = new AtomicLong();

  /** It changes whenever a schema does. */
  long version() {
    return version.get();
  }

  /** Describes those that are not known, one after the other, and stops at a failure. */
  CompletableFuture<Found> of(Set<String> tables, Backend backend) {
    return collect(tables.iterator(), new HashMap<>(), backend);
  }

  /** Describes the table for a client. While the backend is failing, what was known has to do. */
  CompletableFuture<Found> afresh(String table, Backend backend) {
    return describe(table, backend)
        .thenApply(
            found -> {
              TableSchema earlier = known.getIfPresent(table);
              return found.failure != null && found.failure.isTransient() && earlier != null
                  ? new Found(Map.of(table, earlier), null)
                  : found;
            });
  }

  private CompletableFuture<Found> collect(
      Iterator<String> tables, Map<String, TableSchema> found, Backend backend) {
    while (tables.hasNext()) {
      String table = tables.next();
      TableSchema schema = known.getIfPresent(table);
      if (schema == null) {
        return describeOnce(new Question(backend, table))
            .thenCompose(
                one -> {
                  found.putAll(one.tables);
                  return one.failure != null
                      ? completedFuture(one)
                      : collect(tables, found, backend);
                });
      }
      found.put(table, schema);
    }
    return completedFuture(new Found(found, null));
  }

  /** After a restart, every connection of every client needs the same schema at once. */
  private CompletableFuture<Found> describeOnce(Question question) {
    CompletableFuture<Found> answer =
        underWay.computeIfAbsent(question, asked -> describe(asked.table, asked.backend));
    return answer.whenComplete((found, fault) -> underWay.remove(question, answer));
  }

  private CompletableFuture<Found> describe(String table, Backend backend) {
    return backend
        .handle(Request.of(Operation.DESCRIBE_TABLE, Json.object().put("TableName", table)))
        .thenApply(
            reply -> {
              if (!reply.isOk()) {
                return new Found(Map.of(), reply);
              }
              TableSchema schema = TableSchema.from(reply.json().path("Table"));
              TableSchema earlier = known.asMap().put(table, schema);
              if (!schema.equals(earlier)) {
                version.incrementAndGet();
              }
              return new Found(Map.of(table, schema), null);
            });
  }
}
