package dev.flywheel.store.scaling;

import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.job.StoreParts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A scalable target, as it is stored. It outlives its table. Times are epoch milliseconds.
 *
 * @param activities the latest, oldest first
 */
record ScalableTarget(
    Dimension dimension,
    long min,
    long max,
    String role,
    long createdAt,
    Suspended suspended,
    @Nullable Policy policy,
    List<Activity> activities) {
  static final Resource.Kind<ScalableTarget> KIND =
      new Resource.Kind<>("scalable-target", ScalableTarget.class);

  private static final int KEPT_ACTIVITIES = 100;

  record Suspended(boolean in, boolean out, boolean scheduled) {}

  /**
   * A policy of target tracking.
   *
   * @param percent the share of the capacity that is to be in use
   */
  record Policy(
      String name,
      String arn,
      long createdAt,
      double percent,
      long outCooldownSeconds,
      long inCooldownSeconds,
      boolean disableScaleIn) {}

  /** One change of capacity. */
  record Activity(String id, long at, long from, long to, String cause) {}

  static Optional<Resource> find(Catalog catalog, Dimension dimension) {
    return KIND.in(catalog).filter(one -> KIND.stateOf(one).dimension.equals(dimension)).findAny();
  }

  ScalableTarget withPolicy(@Nullable Policy next) {
    return new ScalableTarget(dimension, min, max, role, createdAt, suspended, next, activities);
  }

  /**
   * Moves the capacity to what is wanted, within the bounds, and notes that it did. The caller
   * holds the editor.
   */
  void scale(StoreParts parts, Resource resource, long wanted, String cause) {
    long from = dimension.capacityIn(parts.ledger().latestCatalog());
    long to = Math.max(min, Math.min(max, wanted));
    if (from == 0 || from == to) {
      return;
    }
    parts
        .editor()
        .alter(
            dimension.table(),
            draft -> {
              dimension.setCapacity(draft, to);
              List<Activity> all =
                  new ArrayList<>(
                      activities.subList(
                          Math.max(0, activities.size() + 1 - KEPT_ACTIVITIES), activities.size()));
              all.add(new Activity(UUID.randomUUID().toString(), draft.now(), from, to, cause));
              draft.resources.add(
                  KIND.with(
                      resource,
                      new ScalableTarget(
                          dimension, min, max, role, createdAt, suspended, policy, all)));
            });
  }
}
