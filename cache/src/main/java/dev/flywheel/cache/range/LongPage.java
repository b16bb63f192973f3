package dev.flywheel.cache.range;

import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.value.Item;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A page near 1 MB, as the backend returned it. Only the backend knows just where that size ends a
 * page, so a walk goes that far only for the same keys.
 *
 * @param keys all that its query selected, from its start key on
 * @param span those that it covered
 * @param maxLimit its limit, if that ended it
 * @param cutAt the page's {@code LastEvaluatedKey}, if its size ended it
 * @param lifetime of the read, since an outside write may have moved the page's end
 */
record LongPage(
    Direction direction,
    KeyRange keys,
    KeyRange span,
    int maxLimit,
    @Nullable Item cutAt,
    Lifetime lifetime) {
  /** A collection remembers this many, enough for a client that pages through 32 MB. */
  static final int KEPT = 32;

  /** Whether a page that was far from 1 MB held all of this one's keys. */
  boolean isDisprovedBy(KeyRange shortPage) {
    return Arrays.compareUnsigned(shortPage.from(), span.from()) <= 0
        && Arrays.compareUnsigned(span.to(), shortPage.to()) <= 0;
  }

  boolean isOf(KeyRange walk, Direction way) {
    return way == direction
        && Arrays.equals(keys.from(), walk.from())
        && Arrays.equals(keys.to(), walk.to());
  }
}
