package dev.flywheel.cache.write;

import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** Keeps a table uncertain while StartBulkPutItems loads it, which goes on after the reply. */
public final class BulkLoads {
  private static final Duration POLL = Duration.ofSeconds(10);

  /** Each poll renews this. */
  private static final Duration UNCERTAIN = Duration.ofSeconds(30);

  /** Where we may not ask how a load is going, it is taken to be over after this long. */
  private static final Duration LONGEST = Duration.ofHours(24);

  private static final Set<String> ENDED =
      Set.of("COMPLETED", "COMPLETED_WITH_ERRORS", "CANCELLED", "FAILED");

  private record Load(Scope table, long seenAt) {}

  private final Backend backend;
  private final Coherence coherence;
  private final LongSupplier clock;
  private final Map<String, Load> byArn = new ConcurrentHashMap<>();

  // Owned by the maintenance thread.
  private long polledAt;

  public BulkLoads(Backend backend, Coherence coherence, LongSupplier clock) {
    this.backend = backend;
    this.coherence = coherence;
    this.clock = clock;
    polledAt = clock.getAsLong();
  }

  void started(String tableName, Reply reply) {
    Scope table = Scope.named(tableName);
    markUncertain(table);
    byArn.put(field(reply, "BulkOperationArn"), new Load(table, clock.getAsLong()));
  }

  public void poll() {
    long now = clock.getAsLong();
    if (now - polledAt >= POLL.toNanos()) {
      polledAt = now;
      byArn.values().removeIf(load -> now - load.seenAt() > LONGEST.toNanos());
      byArn.forEach(this::poll);
    }
  }

  private void poll(String arn, Load load) {
    markUncertain(load.table());
    Request describe =
        Request.of(Operation.DESCRIBE_BULK_OPERATION, Json.object().put("BulkOperationArn", arn));
    Unawaited.logFailureOf(
        backend
            .handle(describe)
            .thenAccept(
                reply -> {
                  if (reply.is(ErrorType.RESOURCE_NOT_FOUND)
                      || (reply.isOk() && ENDED.contains(field(reply, "BulkOperationStatus")))) {
                    byArn.remove(arn);
                  } else if (reply.isOk()) {
                    byArn.replace(arn, new Load(load.table(), clock.getAsLong()));
                  }
                }));
  }

  private void markUncertain(Scope table) {
    coherence.announce(Notice.Kind.UNCERTAIN, table, UNCERTAIN.toMillis());
  }

  private static String field(Reply reply, String name) {
    return reply.json().path("BulkOperationDescription").path(name).asText();
  }
}
