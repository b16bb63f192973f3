package dev.flywheel.store.scaling;

import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.job.StoreParts;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Measures what each target with a policy consumes, and moves its capacity to suit. One thread runs
 * it.
 */
public final class Scaler {
  private static final int PERIODS_TO_RISE = 2;
  private static final int PERIODS_TO_FALL = 15;

  /** It falls only below this share of the target, so that a steady load leaves it alone. */
  private static final double FALL_BELOW = 0.75;

  private final StoreParts parts;
  private final long periodMillis;

  /** By the target's id: the units a second of its latest periods, the newest first. */
  private final Map<Integer, Deque<Double>> rates = new HashMap<>();

  private long sampledAt;

  public Scaler(StoreParts parts, Duration period) {
    this.parts = parts;
    this.periodMillis = period.toMillis();
    this.sampledAt = parts.clock().millis();
  }

  /** Ends a period, if that is due. */
  public void step(long now) {
    long millis = Math.abs(now - sampledAt);
    if (millis < periodMillis) {
      return;
    }
    sampledAt = now;
    Set<Integer> tracked = new HashSet<>();
    for (int id :
        ScalableTarget.KIND.in(parts.ledger().latestCatalog()).map(Resource::id).toList()) {
      if (parts.editor().exclusively(catalog -> review(catalog, id, millis, now))) {
        tracked.add(id);
      }
    }
    rates.keySet().retainAll(tracked);
    if (!tracked.isEmpty()) {
      parts.ledger().synced().join();
    }
  }

  /** Returns whether the target is being tracked. */
  private boolean review(Catalog catalog, int id, long millis, long now) {
    Resource resource = ScalableTarget.KIND.find(catalog, id);
    ScalableTarget target = resource == null ? null : ScalableTarget.KIND.stateOf(resource);
    if (resource == null
        || target == null
        || target.policy() == null
        || target.dimension().capacityIn(catalog) == 0) {
      return false;
    }
    Dimension dimension = target.dimension();
    double units =
        catalog
            .requireNamed(dimension.table())
            .consumption()
            .take(dimension.index(), dimension.access());
    // Counting starts with the first look, so that period is not a whole one.
    Deque<Double> recent = rates.putIfAbsent(id, new ArrayDeque<>());
    if (recent != null) {
      recent.addFirst(units * 1000 / (double) millis);
      if (recent.size() > PERIODS_TO_FALL) {
        recent.removeLast();
      }
      decide(resource, target, target.policy(), recent, dimension.capacityIn(catalog), now);
    }
    return true;
  }

  private void decide(
      Resource resource,
      ScalableTarget target,
      ScalableTarget.Policy policy,
      Deque<Double> recent,
      long capacity,
      long now) {
    double aim = (double) capacity * policy.percent() / 100;
    boolean rises =
        recent.size() >= PERIODS_TO_RISE
            && recent.stream().limit(PERIODS_TO_RISE).allMatch(rate -> rate > aim);
    boolean falls =
        recent.size() == PERIODS_TO_FALL
            && recent.stream().allMatch(rate -> rate < aim * FALL_BELOW);
    if (rises
        ? target.suspended().out()
        : !falls || target.suspended().in() || policy.disableScaleIn()) {
      return;
    }
    // A rise waits only for an earlier rise, since a table that is short of capacity is throttled.
    long cooldown = 1000 * (rises ? policy.outCooldownSeconds() : policy.inCooldownSeconds());
    if (target.activities().stream()
        .anyMatch(past -> now - past.at() < cooldown && (!rises || past.to() > past.from()))) {
      return;
    }
    double rate = rises ? recent.getFirst() : Collections.max(recent);
    target.scale(
        parts,
        resource,
        (long) Math.ceil(rate * 100 / policy.percent()),
        "the utilization was "
            + (rises ? "above" : "below")
            + " the target of the policy "
            + policy.name());
  }
}
