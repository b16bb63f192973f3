package dev.flywheel.cache.shadow;

import dev.flywheel.cache.forward.Forwarder;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.protocol.memory.MemoryBudget;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** A client's request as the model sees it: as a caller, whose real reply is sent for once. */
final class Shadowed implements Caller {
  final Request request;
  private final Forwarder real;
  private final AtomicBoolean sent = new AtomicBoolean();

  private final CompletableFuture<Reply> forModel = new CompletableFuture<>();
  private final CompletableFuture<Reply> forClient = new CompletableFuture<>();

  Shadowed(Request request, Forwarder real) {
    this.request = request;
    this.real = real;
  }

  /** The real reply. The model gets it first, so that the client's next request finds it there. */
  CompletableFuture<Reply> forModel() {
    send();
    return forModel;
  }

  CompletableFuture<Reply> forClient() {
    send();
    return forClient;
  }

  @Override
  public MemoryBudget memory() {
    return request.memory();
  }

  @Override
  public boolean isGone() {
    return request.caller().isGone();
  }

  private void send() {
    if (sent.compareAndSet(false, true)) {
      Unawaited.logFailureOf(
          real.send(request)
              .thenAccept(
                  reply -> {
                    forModel.complete(reply);
                    forClient.complete(reply);
                  }));
    }
  }
}
