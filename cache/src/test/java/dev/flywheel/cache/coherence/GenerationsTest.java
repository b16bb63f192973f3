package dev.flywheel.cache.coherence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.peer.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

/** The rules of generations under every interleaving that Lincheck tries. */
class GenerationsTest {
  private static final int INTERLEAVINGS = Integer.getInteger("flywheel.interleavings", 300);
  private static final Scope TABLE = Scope.table("orders", "arn");
  private static final Scope ITEM = TABLE.child("item", List.of("a"));

  /** Runs the tasks on threads of their own, and waits for them. */
  static void together(Runnable... tasks) {
    Thread[] threads = new Thread[tasks.length];
    for (int i = 0; i < tasks.length; i++) {
      threads[i] = new Thread(tasks[i]);
      threads[i].start();
    }
    try {
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static void check(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError(what);
    }
  }

  /**
   * A fill reads the backend after it takes its generation, and a write invalidates after it
   * commits.
   */
  @Test
  void whatWasReadBeforeAWriteIsNeverCurrentAfterIt() {
    for (Scope written : List.of(ITEM, TABLE)) {
      Lincheck.runConcurrentTest(
          INTERLEAVINGS,
          () -> {
            Generations generations = new Generations();
            AtomicInteger backend = new AtomicInteger();
            Generation[] held = new Generation[1];
            int[] read = new int[1];
            together(
                () -> {
                  held[0] = generations.take(ITEM);
                  read[0] = backend.get();
                },
                () -> generations.release(generations.take(ITEM)),
                () -> {
                  backend.set(1);
                  generations.invalidate(written.id());
                });
            check(read[0] == 1 || !held[0].isCurrent(), "an old value is current");
            generations.release(held[0]);
            check(generations.size() == 0, "a generation is left behind");
          });
    }
  }

  @Test
  void ofTwoOverlappingWritesNeitherStaysKnown() {
    Lincheck.runConcurrentTest(
        INTERLEAVINGS,
        () -> {
          Generations generations = new Generations();
          Generation first = generations.take(ITEM);
          Generation second = generations.take(ITEM);
          Generation[] next = new Generation[2];
          together(
              () -> next[0] = generations.renew(first), () -> next[1] = generations.renew(second));
          for (Generation one : next) {
            check(one == null || !one.isCurrent(), "one write's image is current");
          }
        });
  }

  @Test
  void aChangeIsNeverTakenForOlderThanItIs() {
    Lincheck.runConcurrentTest(
        INTERLEAVINGS,
        () -> {
          ChangeTimes times = new ChangeTimes(2, 0);
          together(() -> times.mark(1, 9_000_000_000L), () -> times.mark(3, 1_000_000_000L));
          check(times.changedSince(1, 9_000_000_000L), "the later change is lost");
        });
  }

  @Test
  void takingAnItemsGenerationLocksNoScopeAroundIt() {
    List<Long> locked = new ArrayList<>();
    Generations generations =
        new Generations(
            new ConcurrentHashMap<>() {
              @Override
              public Generation compute(
                  Long scope,
                  BiFunction<? super Long, ? super Generation, ? extends Generation> update) {
                locked.add(scope);
                return super.compute(scope, update);
              }
            });
    assertThat(new HeldScope(generations, TABLE).generation().isCurrent()).isTrue();
    locked.clear();

    generations.release(generations.take(ITEM));

    assertThat(locked).containsExactly(ITEM.id());
  }
}
