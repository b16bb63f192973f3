package dev.flywheel.cache.forward;

import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.table.TableNames;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Sends a request to the backend as it is, and says so in the reply and the counts. */
public final class Bypass {
  private static final String DENIED =
      "uncached, as the upstream denies Flywheel dynamodb:DescribeTable";

  private final Backend backend;
  private final Tables tables;
  private final CacheStats stats;

  public Bypass(Backend backend, Tables tables, CacheStats stats) {
    this.backend = backend;
    this.tables = tables;
    this.stats = stats;
  }

  public CompletableFuture<Reply> forward(Request request, BypassReason reason) {
    stats.bypasses.increment(reason);
    return resend(request, reason);
  }

  /** Forwards a request that has been counted already. */
  public CompletableFuture<Reply> resend(Request request, BypassReason reason) {
    return backend.handle(request).thenApply(reply -> label(request, reason, reply));
  }

  private Reply label(Request request, BypassReason reason, Reply reply) {
    Set<String> named = NamedTables.in(request);
    boolean surprising =
        reply.isOk()
            ? reason == BypassReason.NOT_UNDERSTOOD || reason == BypassReason.UNKNOWN_TABLE
            : reply.is(ErrorType.RESOURCE_NOT_FOUND) || reply.is(ErrorType.VALIDATION);
    if (surprising) {
      named.forEach(table -> tables.recheck(TableNames.nameIn(table)));
    }
    Reply labelled = reply.labelled(CacheOutcome.BYPASS, tableLabel(request, named, reply));
    return named.stream().anyMatch(tables::isDenied) ? labelled.withDetail(DENIED) : labelled;
  }

  /** Only a table that exists may become a label, or typing errors would fill the metrics. */
  private String tableLabel(Request request, Set<String> named, Reply reply) {
    if (named.size() != 1 || reply.is(ErrorType.RESOURCE_NOT_FOUND)) {
      return reply.table();
    }
    String name = named.iterator().next();
    CachedTable known = tables.find(name);
    if (known != null) {
      return known.name();
    }
    Effect effect = request.operation().effect();
    boolean exists =
        reply.isOk() && (effect == Effect.READS_ITEMS || effect == Effect.WRITES_ITEMS);
    return exists ? TableNames.nameIn(name) : reply.table();
  }
}
