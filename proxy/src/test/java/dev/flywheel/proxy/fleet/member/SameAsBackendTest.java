package dev.flywheel.proxy.fleet.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flywheel.cache.NoErrorsLogged;
import dev.flywheel.cache.Stores;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random {@link FleetRun}s. {@code -Dflywheel.seeds=500} runs more, and {@code -Dflywheel.seed=N}
 * one.
 */
@ExtendWith({NoErrorsLogged.class, QuietFleet.class})
class SameAsBackendTest {
  @RegisterExtension static final Stores STORES = new Stores();

  static LongStream seeds() {
    Long only = Long.getLong("flywheel.seed");
    return only != null
        ? LongStream.of(only)
        : LongStream.range(0, Long.getLong("flywheel.seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noAnswerBreaksAPromise(long seed) {
    FleetRun run = new FleetRun(STORES, seed, cache -> cache);

    run.run();

    assertThat(run.hits).as("checked hits").isGreaterThan(20);
    assertThat(run.sharedHits).as("checked hits from the shared cache").isPositive();
  }

  @ParameterizedTest
  @EnumSource
  void someAnswerDoesWithoutARule(RuleOff.Rule rule) {
    assertThatThrownBy(
            () -> {
              for (long seed = 0; seed < 12; seed++) {
                new FleetRun(STORES, seed, cache -> new RuleOff(cache, rule)).run();
              }
            })
        .isInstanceOf(AssertionError.class)
        .hasMessageMatching("(?s).*( gave |a read after).*");
  }
}
