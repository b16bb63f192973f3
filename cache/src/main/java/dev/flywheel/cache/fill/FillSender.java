package dev.flywheel.cache.fill;

import dev.flywheel.cache.forward.Forwarder;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import java.util.concurrent.CompletableFuture;

/** Sends the reads that are made for a client. */
public final class FillSender {

  private final Forwarder forwarder;
  private final Tables tables;

  public FillSender(Forwarder forwarder, Tables tables) {
    this.forwarder = forwarder;
    this.tables = tables;
  }

  /** The reply, which is never an exception. */
  public CompletableFuture<Reply> send(CachedTable table, Request read) {
    return forwarder
        .send(read)
        .exceptionally(Unanswered::after)
        .thenApply(
            reply -> {
              if (!reply.isOk() && read.footprint().onlyTable() != null) {
                tables.refused(table, reply);
              }
              return reply;
            });
  }
}
