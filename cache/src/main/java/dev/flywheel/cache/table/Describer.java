package dev.flywheel.cache.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.table.TableSchema;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Calls DescribeTable, and remembers its failures so that they are not repeated at once. */
final class Describer {
  private static final System.Logger LOG = System.getLogger(Describer.class.getName());
  private static final Pattern TABLE_NAME = Pattern.compile("[a-zA-Z0-9_.-]{1,255}");
  private static final long FAILED_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long DENIED_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** A schema; or the table is absent, or on its way in or out; or nothing was learnt. */
  record Description(@Nullable TableSchema schema, boolean absent) {
    static final Description ABSENT = new Description(null, true);
    static final Description FAILED = new Description(null, false);
  }

  private record Failure(long until, boolean denied) {}

  private final Backend backend;
  private final LongSupplier clock;
  private final ConcurrentHashMap<String, Failure> failures = new ConcurrentHashMap<>();

  Describer(Backend backend, LongSupplier clock) {
    this.backend = backend;
    this.clock = clock;
  }

  CompletableFuture<Description> describe(String name) {
    if (!TABLE_NAME.matcher(name).matches()) {
      return CompletableFuture.completedFuture(Description.ABSENT);
    }
    return backend
        .handle(Request.of(Operation.DESCRIBE_TABLE, Json.object().put("TableName", name)))
        .thenApply(reply -> read(name, reply));
  }

  boolean failedLately(String name) {
    Failure failure = failures.get(name);
    return failure != null && failure.until() - clock.getAsLong() > 0;
  }

  boolean isDenied(String name) {
    Failure failure = failures.get(name);
    return failure != null && failure.denied();
  }

  void forget(String name) {
    failures.remove(name);
  }

  void sweep() {
    long now = clock.getAsLong();
    failures.values().removeIf(failure -> failure.until() - now <= 0);
  }

  private Description read(String name, Reply reply) {
    if (reply.is(ErrorType.RESOURCE_NOT_FOUND) || reply.is(ErrorType.VALIDATION)) {
      return Description.ABSENT;
    }
    if (!reply.isOk()) {
      return failed(name, reply.is(ErrorType.ACCESS_DENIED));
    }
    try {
      JsonNode table = reply.json().path("Table");
      TableSchema schema = TableSchema.from(table);
      if (!schema.name().equals(name)) {
        return failed(name, false);
      }
      // A table being deleted still answers for a while, and those answers must not outlive it.
      boolean ready = table.path("TableStatus").asText().matches("ACTIVE|UPDATING");
      failures.remove(name);
      return ready ? new Description(schema, false) : Description.ABSENT;
    } catch (DynamoException | IllegalArgumentException e) {
      LOG.log(Level.WARNING, "Table {0} has a description that cannot be read", name);
      return failed(name, false);
    }
  }

  private Description failed(String name, boolean denied) {
    long until = clock.getAsLong() + (denied ? DENIED_NANOS : FAILED_NANOS);
    Failure before = failures.put(name, new Failure(until, denied));
    if (denied && (before == null || !before.denied())) {
      LOG.log(
          Level.WARNING,
          "The upstream denies dynamodb:DescribeTable on table {0}. Without the key schema"
              + " nothing of it can be cached: grant the proxy that right.",
          name);
    }
    return Description.FAILED;
  }
}
