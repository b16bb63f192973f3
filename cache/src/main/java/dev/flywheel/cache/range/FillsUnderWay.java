package dev.flywheel.cache.range;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One shard's fills, and what each has missed. Guarded by that shard's lock.
 *
 * <p>A fill's answer is <em>fixed</em> when it is sent or, for a lagging index, when its page comes
 * back and takes the recent changes. A change after that is applied to the page once it has been
 * stored. The answer lacks it, so no more readers may join.
 */
final class FillsUnderWay {
  /** Past this, a page is not worth storing. */
  private static final int MAX_MISSED = 256;

  private final Set<RangeFill> notFixed = new HashSet<>();
  private final Map<RangeFill, List<Consumer<CollectionSet>>> fixed = new HashMap<>();
  private final Set<RangeFill> overtaken = new HashSet<>();
  private final Map<Object, RangeFill> joinable = new HashMap<>();

  void add(RangeFill fill) {
    notFixed.add(fill);
    joinable.put(fill.query.identity(), fill);
  }

  void fixAnswer(RangeFill fill) {
    if (notFixed.remove(fill)) {
      fixed.put(fill, new ArrayList<>(0));
    }
  }

  /** The latest fill of the query, unless a change has come that its answer lacks. */
  @Nullable RangeFill toJoin(RangeQuery query) {
    RangeFill fill = joinable.isEmpty() ? null : joinable.get(query.identity());
    return fill == null
            || overtaken.contains(fill)
            || !fixed.getOrDefault(fill, List.of()).isEmpty()
        ? null
        : fill;
  }

  /** Notes a change, as the step that applies it, for the fills that it may concern. */
  void missed(Predicate<RangeFill> concerned, Consumer<CollectionSet> step) {
    fixed.forEach(
        (fill, steps) -> {
          if (concerned.test(fill) && steps.size() < MAX_MISSED) {
            steps.add(step);
          }
        });
  }

  /** A change has come that cannot be laid over these fills' pages, so they are not stored. */
  void overtake(Predicate<RangeFill> concerned) {
    notFixed.stream().filter(concerned).forEach(overtaken::add);
    fixed.keySet().stream().filter(concerned).forEach(overtaken::add);
  }

  /** Ends a fill, and gives the steps that its page has missed, or null if it was overtaken. */
  @Nullable List<Consumer<CollectionSet>> remove(RangeFill fill) {
    notFixed.remove(fill);
    joinable.remove(fill.query.identity(), fill);
    List<Consumer<CollectionSet>> steps = fixed.remove(fill);
    return overtaken.remove(fill) || (steps != null && steps.size() == MAX_MISSED) ? null : steps;
  }

  /**
   * When the oldest fill that has yet to take the recent changes started, or else the time given.
   */
  long oldestStart(long now) {
    return notFixed.stream().map(fill -> fill.startedAt).reduce(now, (a, b) -> a - b < 0 ? a : b);
  }
}
