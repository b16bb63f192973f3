package dev.flywheel.cache.shadow;

import dev.flywheel.cache.forward.Forwarder;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import java.util.concurrent.CompletableFuture;

/**
 * Runs each read and write twice: for real, and through the cache over its {@link ModelBackend}.
 */
public final class Shadow {
  private final Forwarder real;

  /** The forwarder must lead to the real backend. */
  public Shadow(Forwarder real) {
    this.real = real;
  }

  /** The client waits for the backend alone, whatever the model does. */
  public CompletableFuture<Reply> read(Request request, Backend cache) {
    Shadowed client = new Shadowed(request, real);
    CompletableFuture<Reply> modelled = cache.handle(request.from(client));
    return client
        .forClient()
        .thenApply(
            reply -> {
              // A read that the cache would not have answered has been counted with its own reason.
              boolean counted =
                  modelled.isDone()
                      && !modelled.isCompletedExceptionally()
                      && modelled.join().outcome() == CacheOutcome.BYPASS;
              return counted
                  ? real.label(request, reply)
                  : real.asUncached(request, BypassReason.SHADOW, reply);
            });
  }

  /** A write waits for the write path too, which a fleet's live members rely on. */
  public CompletableFuture<Reply> write(Request request, Backend cache) {
    Shadowed client = new Shadowed(request, real);
    return cache
        .handle(request.from(client))
        .handle((modelled, fault) -> client)
        .thenCompose(Shadowed::forClient)
        .thenApply(reply -> real.label(request, reply));
  }
}
