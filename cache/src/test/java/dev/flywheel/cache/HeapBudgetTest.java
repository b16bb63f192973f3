package dev.flywheel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.budget.HeapBudget;
import dev.flywheel.cache.budget.Resident;
import dev.flywheel.cache.budget.Usage;
import dev.flywheel.cache.observe.History;
import dev.flywheel.cache.settings.CacheKind;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.cache.stats.RemovalCause;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Caffeine hears of only some uses. Those must be enough to keep what is being read. */
class HeapBudgetTest {
  private static final int ROOM = 1000;
  private static final int WEIGHT = 100;
  private static final int IN_USE = 200;

  private final HeapBudget budget =
      new HeapBudget(ROOM * WEIGHT, new CacheStats(), new History(0), () -> 0);
  private int nextKey = IN_USE;

  @Test
  void whatIsStillReadOutlastsWhatWasReadOnlyWhenNew() {
    IntStream.range(0, IN_USE).forEach(this::store);

    for (int round = 0; round < 100; round++) {
      IntStream.range(0, IN_USE).forEach(this::use);
      flood(ROOM / 5, 3);
    }

    assertThat(stillHeld()).isGreaterThan(IN_USE * 97 / 100);
  }

  @Test
  void whatWasReadAFewTimesOutlastsWhatIsReadOnce() {
    flood(ROOM - IN_USE, 0);
    for (int key = 0; key < IN_USE; key++) {
      store(key);
      for (int i = 0; i < 3; i++) {
        use(key);
      }
    }

    flood(2 * ROOM, 1);

    assertThat(stillHeld()).isGreaterThan(IN_USE * 97 / 100);
  }

  private void flood(int keys, int usesOfEach) {
    for (int end = nextKey + keys; nextKey < end; nextKey++) {
      store(nextKey);
      for (int i = 0; i < usesOfEach; i++) {
        use(nextKey);
      }
    }
  }

  private void store(int key) {
    budget.update(key, () -> new Thing(key));
  }

  private void use(int key) {
    if (budget.peek(key) instanceof Thing thing) {
      budget.touch(key, thing);
    }
  }

  private long stillHeld() {
    return IntStream.range(0, IN_USE).filter(key -> budget.peek(key) != null).count();
  }

  private static final class Thing extends Usage implements Resident {
    private final int key;

    Thing(int key) {
      this.key = key;
    }

    @Override
    public CacheKind kind() {
      return CacheKind.ITEM;
    }

    @Override
    public long id() {
      return key;
    }

    @Override
    public int weight() {
      return WEIGHT;
    }

    @Override
    public boolean wasHit() {
      return false;
    }

    @Override
    public RemovalCause obsolete(long now) {
      return null;
    }

    @Override
    public boolean removed(boolean replaced) {
      return true;
    }
  }
}
