package dev.flywheel.cache.schema;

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
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Calls DescribeTable, and remembers what gave no schema, so that it is not asked again at once.
 */
final class Describer {
  private static final System.Logger LOG = System.getLogger(Describer.class.getName());
  private static final Pattern TABLE_NAME = Pattern.compile("[a-zA-Z0-9_.-]{1,255}");
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long DENIED_NANOS = TimeUnit.SECONDS.toNanos(30);

  /**
   * A table serves as usual while a replica elsewhere is not authorized. One that is being deleted
   * still answers for a while, but those answers must not outlive it.
   */
  private static final Set<String> IN_SERVICE =
      Set.of("ACTIVE", "UPDATING", "REPLICATION_NOT_AUTHORIZED");

  /** Why a description has no schema. */
  enum Lack {
    NOT_FOUND,
    /** It is being created or deleted, or is archived. */
    NOT_IN_SERVICE,
    DENIED,
    FAILED
  }

  /** One of the two is null. */
  record Description(@Nullable TableSchema schema, @Nullable Lack lack) {
    /** Whether it proves that nothing of the table should stay cached. */
    boolean isGone() {
      return lack == Lack.NOT_FOUND || lack == Lack.NOT_IN_SERVICE;
    }
  }

  private record Remembered(Lack lack, long until) {}

  private final Backend backend;
  private final LongSupplier clock;
  private final ConcurrentHashMap<String, Remembered> remembered = new ConcurrentHashMap<>();

  Describer(Backend backend, LongSupplier clock) {
    this.backend = backend;
    this.clock = clock;
  }

  static boolean isTableName(String name) {
    return TABLE_NAME.matcher(name).matches();
  }

  CompletableFuture<Description> describe(String name) {
    return backend
        .handle(Request.of(Operation.DESCRIBE_TABLE, Json.object().put("TableName", name)))
        .thenApply(reply -> read(name, reply));
  }

  void remember(String name, Description description) {
    Lack lack = description.lack();
    if (lack == null) {
      forget(name);
      return;
    }
    long until = clock.getAsLong() + (lack == Lack.DENIED ? DENIED_NANOS : RETRY_NANOS);
    Remembered before = remembered.put(name, new Remembered(lack, until));
    if (lack == Lack.DENIED && (before == null || before.lack() != Lack.DENIED)) {
      LOG.log(
          Level.WARNING,
          "The upstream denies dynamodb:DescribeTable on table {0}. Without the key schema"
              + " nothing of it can be cached: grant the proxy that right.",
          name);
    }
  }

  /** Why the table could not be described just now, if it could not. */
  @Nullable Lack recentLack(String name) {
    Remembered last = remembered.get(name);
    return last != null && last.until() - clock.getAsLong() > 0 ? last.lack() : null;
  }

  void forget(String name) {
    remembered.remove(name);
  }

  void sweep() {
    long now = clock.getAsLong();
    remembered.values().removeIf(last -> last.until() - now <= 0);
  }

  private static Description read(String name, Reply reply) {
    if (reply.is(ErrorType.RESOURCE_NOT_FOUND) || reply.is(ErrorType.VALIDATION)) {
      return new Description(null, Lack.NOT_FOUND);
    }
    if (!reply.isOk()) {
      return new Description(null, reply.is(ErrorType.ACCESS_DENIED) ? Lack.DENIED : Lack.FAILED);
    }
    try {
      JsonNode table = reply.json().path("Table");
      if (!table.path("TableName").asText().equals(name)) {
        return new Description(null, Lack.FAILED);
      }
      return IN_SERVICE.contains(table.path("TableStatus").asText())
          ? new Description(TableSchema.from(table), null)
          : new Description(null, Lack.NOT_IN_SERVICE);
    } catch (DynamoException | IllegalArgumentException e) {
      LOG.log(Level.WARNING, "Table {0} has a description that cannot be read", name);
      return new Description(null, Lack.FAILED);
    }
  }
}
