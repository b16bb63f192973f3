package dev.flywheel.cache.write;

import dev.flywheel.cache.forward.Bypass;
import dev.flywheel.cache.forward.NamedTables;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.table.TableNames;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Forwards what may write but cannot be pinned to items: table management, unknown operations, and
 * writes that fail our validation. Each kills the tables that it names, or else everything.
 */
public final class WholeTableWrites {
  private final Bypass bypass;
  private final Tables tables;
  private final Invalidator invalidator;
  private final WritesUnderWay underWay;
  private final BulkLoads bulkLoads;

  public WholeTableWrites(
      Bypass bypass,
      Tables tables,
      Invalidator invalidator,
      WritesUnderWay underWay,
      BulkLoads bulkLoads) {
    this.bypass = bypass;
    this.tables = tables;
    this.invalidator = invalidator;
    this.underWay = underWay;
    this.bulkLoads = bulkLoads;
  }

  public CompletableFuture<Reply> handle(Request request) {
    Effect effect = request.operation().effect();
    Set<String> named = effect == Effect.RUNS_STATEMENTS ? Set.of() : NamedTables.in(request);
    BypassReason reason =
        effect == Effect.ALTERS_TABLE || effect == Effect.UNKNOWN
            ? BypassReason.UNCACHEABLE_OPERATION
            : BypassReason.NOT_UNDERSTOOD;
    return underWay.run(
        named,
        () -> bypass.forward(request, reason).thenApply(reply -> settle(request, named, reply)));
  }

  /** Kills a table of which any item may have been written. */
  void settle(String nameOrArn, Outcome outcome) {
    if (outcome != Outcome.REFUSED) {
      String name = TableNames.nameIn(nameOrArn);
      invalidator.table(name, tables.find(name), outcome.doubt());
      tables.recheck(name);
    }
  }

  private Reply settle(Request request, Set<String> named, Reply reply) {
    Outcome outcome = outcome(request.operation(), reply);
    if (outcome == Outcome.REFUSED) {
      return reply;
    }
    Effect effect = request.operation().effect();
    if (named.isEmpty()) {
      if (effect == Effect.UNKNOWN) {
        tables.forgetAll();
      }
      invalidator.everything(outcome.doubt());
    }
    for (String table : named) {
      // Table management that has succeeded has moved no item, so no index is left lagging.
      if (effect != Effect.ALTERS_TABLE || outcome == Outcome.UNKNOWN) {
        settle(table, outcome);
      }
      if (effect == Effect.ALTERS_TABLE || effect == Effect.UNKNOWN) {
        tables.redefined(TableNames.nameIn(table));
      }
      if (request.operation() == Operation.START_BULK_PUT_ITEMS && reply.isOk()) {
        bulkLoads.started(TableNames.nameIn(table), reply);
      }
    }
    return reply;
  }

  private static Outcome outcome(Operation operation, Reply reply) {
    if (reply.is(ErrorType.VALIDATION) || reply.is(ErrorType.SERIALIZATION)) {
      return Outcome.REFUSED; // Even a batch: the backend agrees with us that it is malformed.
    }
    try {
      return Outcome.of(operation, reply);
    } catch (DynamoException unreadableReply) {
      return Outcome.UNKNOWN;
    }
  }
}
