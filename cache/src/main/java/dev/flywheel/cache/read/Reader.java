package dev.flywheel.cache.read;

import dev.flywheel.protocol.Reply;
import java.util.concurrent.CompletableFuture;

/** Answers the reads that {@link Reads} found cacheable: for real, or as a shadow. */
public abstract sealed class Reader permits ReadThrough, Shadow {
  abstract CompletableFuture<Reply> read(Read read);

  abstract CompletableFuture<Reply> read(Batch batch);
}
