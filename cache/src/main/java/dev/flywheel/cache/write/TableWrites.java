package dev.flywheel.cache.write;

import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.forward.Forwarder;
import dev.flywheel.cache.peer.ItemNotice;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.table.TableNames;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Forwards what may write but cannot be pinned to items: table management, unknown operations, and
 * writes that are not understood. Each invalidates the tables of its footprint, or else everything.
 */
public final class TableWrites {
  private final Forwarder forwarder;
  private final Tables tables;
  private final Coherence coherence;
  private final WritesUnderWay underWay;
  private final BulkLoads bulkLoads;

  public TableWrites(
      Forwarder forwarder,
      Tables tables,
      Coherence coherence,
      WritesUnderWay underWay,
      BulkLoads bulkLoads) {
    this.forwarder = forwarder;
    this.tables = tables;
    this.coherence = coherence;
    this.underWay = underWay;
    this.bulkLoads = bulkLoads;
  }

  public CompletableFuture<Reply> handle(Request request) {
    BypassReason reason =
        request.footprint().effect() == Effect.WRITES_ITEMS
            ? BypassReason.NOT_UNDERSTOOD
            : BypassReason.UNCACHEABLE_OPERATION;
    return underWay.run(
        request,
        () ->
            forwarder
                .send(request)
                .thenApply(
                    reply -> {
                      Reply labelled = forwarder.asUncached(request, reason, reply);
                      apply(request, reply);
                      return labelled;
                    }));
  }

  /** Invalidates a table of which any item may have been written. */
  void written(String nameOrArn, Outcome outcome) {
    written(Scope.named(TableNames.nameIn(nameOrArn)), outcome);
    tables.recheck(TableNames.nameIn(nameOrArn));
  }

  void written(Scope whole, Outcome outcome) {
    if (outcome == Outcome.UNKNOWN) {
      coherence.announce(Notice.Kind.UNCERTAIN, whole, ItemNotice.UNCONFIRMED.toMillis());
    } else {
      coherence.announce(Notice.Kind.WRITE, whole, 0);
    }
  }

  private void apply(Request request, Reply reply) {
    // Even a batch wrote nothing if the backend agrees with us that it is malformed.
    boolean malformed = reply.is(ErrorType.VALIDATION) || reply.is(ErrorType.SERIALIZATION);
    Outcome outcome = malformed ? Outcome.REFUSED : Outcome.of(request.operation(), reply);
    if (outcome == Outcome.REFUSED) {
      return;
    }
    Effect effect = request.footprint().effect();
    Set<String> named = request.footprint().tables();
    if (named == null) {
      if (effect != Effect.WRITES_ITEMS) {
        tables.forgetAll();
      }
      written(Scope.EVERYTHING, outcome);
      return;
    }
    for (String table : named) {
      // Table management that has succeeded has written no item.
      if (effect != Effect.ALTERS_TABLE || outcome == Outcome.UNKNOWN) {
        written(table, outcome);
      }
      if (effect != Effect.WRITES_ITEMS) {
        tables.redefined(TableNames.nameIn(table));
      }
      if (request.operation() == Operation.START_BULK_PUT_ITEMS && reply.isOk()) {
        bulkLoads.started(TableNames.nameIn(table), reply);
      }
    }
  }
}
