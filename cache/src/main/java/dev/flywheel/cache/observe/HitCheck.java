package dev.flywheel.cache.observe;

import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import java.util.List;
import java.util.function.Supplier;

/** Compares some hits with the backend. */
public interface HitCheck {
  /** Whether it wants to be offered the next hit. */
  boolean isDue();

  /**
   * Offers a hit.
   *
   * @param exact makes the request whose answer the hit must equal
   */
  void offer(Request request, Supplier<Request> exact, Reply hit, List<HitPart> parts);
}
