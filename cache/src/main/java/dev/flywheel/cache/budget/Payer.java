package dev.flywheel.cache.budget;

import org.jspecify.annotations.Nullable;

/** Pays what a fill costs beyond the client's own read. */
@FunctionalInterface
public interface Payer {
  /** For fills that cost nothing extra, or that must be made whatever they cost. */
  Payer NOBODY = halfUnits -> null;

  /** Returns the claim, if any, that the fill's hits pay back. */
  @Nullable Investment pay(int halfUnits);
}
