package dev.flywheel.proxy.fleet.member;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps everything uncertain unless the link has recently been proved to work.
 *
 * <p>Each request checks the deadline itself. When a paused process wakes, its event loops would
 * otherwise answer from the old cache before the fleet's thread noticed the time.
 */
public final class FreshnessGuard {
  private final FleetMember cache;
  private final LongSupplier clock;
  private final AtomicInteger underWay = new AtomicInteger();
  private volatile long trustedUntil;

  // Set only after the cache is invalidated, so a request that sees it set cannot find an older
  // entry.
  private volatile @Nullable Runnable endUncertainty;

  FreshnessGuard(FleetMember cache, LongSupplier clock) {
    this.cache = cache;
    this.clock = clock;
    // Only a request makes this count, so a member that joins before it serves has had no gap.
    trustedUntil = clock.getAsLong() - 1;
  }

  synchronized void trustUntil(long nanos) {
    trustedUntil = nanos;
    Runnable held = endUncertainty;
    if (held != null && !isOverdue()) {
      endUncertainty = null;
      held.run();
    }
  }

  synchronized void distrust() {
    if (endUncertainty == null) {
      endUncertainty = cache.holdUncertain(Scope.EVERYTHING.id());
    }
  }

  /** Whether no request is under way, not even one whose client has hung up. */
  boolean isIdle() {
    return underWay.get() == 0;
  }

  public Backend around(Backend backend) {
    return new Backend() {
      @Override
      public CompletableFuture<Reply> handle(Request request) {
        if (isOverdue() && endUncertainty == null) {
          distrust();
        }
        CompletableFuture<Reply> reply = backend.handle(request);
        if (!reply.isDone()) {
          underWay.incrementAndGet();
          var unused = reply.whenComplete((answer, fault) -> underWay.decrementAndGet());
        }
        return reply;
      }

      @Override
      public boolean readsLag() {
        return backend.readsLag();
      }
    };
  }

  private boolean isOverdue() {
    return clock.getAsLong() - trustedUntil > 0;
  }
}
