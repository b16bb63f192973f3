package dev.flywheel.tools.pattern;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Requests;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class AccessPatternTest {
  private static final int REQUESTS = 6000;

  @ParameterizedTest
  @EnumSource
  void aSeedFixesTheRequests(AccessPattern pattern) {
    assertThat(calls(pattern)).isEqualTo(calls(pattern));
  }

  @ParameterizedTest
  @CsvSource({
    "FEED, 10",
    "SINCE, 5",
    "FACETS, 5",
    "INDEX, 5",
    "LIST_THEN_DETAIL, 0",
    "COLD, 0",
    "ZIPFIAN, 5"
  })
  void writesAsOftenAsItSays(AccessPattern pattern, double percent) {
    long writes = calls(pattern).stream().filter(call -> !call.isRead()).count();

    assertThat(100.0 * writes / REQUESTS).isCloseTo(percent, within(1.0));
  }

  @ParameterizedTest
  @EnumSource(names = {"SINCE", "LIST_THEN_DETAIL", "COLD"})
  void repeatsNoRequest(AccessPattern pattern) {
    assertThat(repeats(calls(pattern))).containsOnly(1L);
  }

  @Test
  void mostlyColdReadsAFifthOfItsKeysTwice() {
    Collection<Long> reads = repeats(calls(AccessPattern.MOSTLY_COLD));

    assertThat(reads).containsOnly(1L, 2L);
    assertThat((double) REQUESTS / reads.size()).isCloseTo(1.2, within(0.02));
  }

  @Test
  void coldToHotMeasuresOnlyTwentyKeysThatWereNotReadBefore() {
    List<Call> calls = calls(AccessPattern.COLD_TO_HOT);
    List<Call> cold = calls.subList(0, calls.size() - REQUESTS);

    assertThat(repeats(cold)).hasSize(REQUESTS);
    assertThat(repeats(calls.subList(cold.size(), calls.size()))).hasSize(20);
    assertThat(repeats(calls)).hasSize(REQUESTS + 20);
  }

  @Test
  void theIndexIsWrittenInThreeWays() {
    assertThat(calls(AccessPattern.INDEX).stream().map(Call::operation))
        .contains(
            Operation.UPDATE_ITEM, Operation.BATCH_WRITE_ITEM, Operation.TRANSACT_WRITE_ITEMS);
  }

  private static List<Call> calls(AccessPattern pattern) {
    Script script = pattern.script(new Requests("table"), 1, 0, REQUESTS);
    assertThat(script.items()).isNotEmpty();
    return Stream.generate(script::next).limit(pattern.unmeasured(0, REQUESTS) + REQUESTS).toList();
  }

  private static Collection<Long> repeats(List<Call> calls) {
    return calls.stream().collect(groupingBy(call -> call.body().toString(), counting())).values();
  }
}
