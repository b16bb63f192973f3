package dev.flywheel.proxy.follow;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The children of each shard, and the ended shards whose children may not all be listed yet.
 *
 * <p>A shard rolls over into one child, or splits into two. Either can be listed late, and nothing
 * says whether a second is coming. So an ended shard is <i>watched</i> until it has two children,
 * or has had one for {@link #SECOND_CHILD_WAIT}. Owned by the timeline.
 */
final class Lineage {
  private static final Duration SECOND_CHILD_WAIT = Duration.ofSeconds(30);

  /** Leaves the other half of a second to read the child. */
  private static final Duration ASK_AGAIN = Duration.ofMillis(400);

  /** For a shard that stays childless, as the last ones of a disabled stream do. */
  private static final Duration ASK_AGAIN_RARELY = Duration.ofSeconds(8);

  /** A watched shard that should be asked about now. */
  record Due(String shardId, boolean childless, boolean askedBefore) {}

  private static final class Watch {
    final long since;
    long until;
    long askAt;
    boolean asked;

    /** No child that we do not know of had a record before this time. */
    volatile long currentAt;

    Watch(long now, long currentAt) {
      since = now;
      until = now + SECOND_CHILD_WAIT.toNanos();
      askAt = now;
      this.currentAt = currentAt;
    }
  }

  private final Map<String, Set<String>> children = new HashMap<>();
  private final Map<String, Watch> watches = new ConcurrentHashMap<>();

  /** A shard has ended, and was read up to {@code currentAt}. */
  void watch(String shardId, long currentAt, long now) {
    if (childrenOf(shardId).size() < 2) {
      watches.putIfAbsent(shardId, new Watch(now, currentAt));
    }
  }

  void add(ListedShard shard, long now) {
    String parent = shard.parent();
    if (parent == null
        || !children.computeIfAbsent(parent, id -> new HashSet<>()).add(shard.id())) {
      return;
    }
    Watch watch = watches.get(parent);
    if (childrenOf(parent).size() >= 2) {
      watches.remove(parent);
    } else if (watch != null) {
      watch.until = now + SECOND_CHILD_WAIT.toNanos();
    }
  }

  /** All the children that the shard had at {@code askedAt} have been added. */
  void childrenListed(String shardId, long askedAt) {
    Watch watch = watches.get(shardId);
    if (watch == null || askedAt - watch.since < 0) {
      return;
    }
    boolean overdue = askedAt - watch.until >= 0;
    watch.asked = true;
    watch.askAt = askedAt + (overdue ? ASK_AGAIN_RARELY : ASK_AGAIN).toNanos();
    // Without a child, the shard's writes go where we cannot see them, so its lag keeps growing.
    if (!childrenOf(shardId).isEmpty()) {
      watch.currentAt = askedAt;
      if (overdue) {
        watches.remove(shardId);
      }
    }
  }

  /** A listing of the whole stream, begun at {@code askedAt}, has been added. */
  void allListed(Set<String> listed, long askedAt) {
    children.keySet().retainAll(listed);
    watches.keySet().retainAll(listed);
    watches.keySet().forEach(shardId -> childrenListed(shardId, askedAt));
  }

  void clear() {
    children.clear();
    watches.clear();
  }

  Set<String> childrenOf(String shardId) {
    return children.getOrDefault(shardId, Set.of());
  }

  /** The most urgent: childless shards first, and then the one that has waited longest. */
  Optional<Due> due(long now) {
    return watches.entrySet().stream()
        .filter(entry -> now - entry.getValue().askAt >= 0)
        .min(
            Comparator.<Map.Entry<String, Watch>, Boolean>comparing(
                    entry -> !isChildless(entry.getKey()))
                .thenComparingLong(entry -> entry.getValue().askAt - now))
        .map(entry -> new Due(entry.getKey(), isChildless(entry.getKey()), entry.getValue().asked));
  }

  /** How many watched shards are at least as urgent as this one. */
  long countAsUrgentAs(Due due) {
    return watches.keySet().stream().filter(id -> !due.childless() || isChildless(id)).count();
  }

  /** Since when a newly found child may have had records, if its parent is watched. */
  Optional<Long> currentAt(ListedShard child) {
    return Optional.ofNullable(child.parent()).map(watches::get).map(watch -> watch.currentAt);
  }

  /** For how long a child that we do not know of may have had records. Any thread may call it. */
  long lagNanos(long now) {
    return watches.values().stream().mapToLong(watch -> now - watch.currentAt).max().orElse(0);
  }

  private boolean isChildless(String shardId) {
    return childrenOf(shardId).isEmpty();
  }
}
