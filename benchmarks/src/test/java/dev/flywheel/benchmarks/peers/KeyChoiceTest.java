package dev.flywheel.benchmarks.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class KeyChoiceTest {
  @Test
  void eachBatchIsANewChoiceOfDistinctKeysFromAll() {
    byte[] request = "key:000,".repeat(Reads.BATCH_KEYS).getBytes(US_ASCII);
    KeyChoice choice = new KeyChoice(request, "key:");
    Set<Set<String>> batches = new HashSet<>();
    for (int i = 0; i < 2000; i++) {
      choice.apply(ByteBuffer.wrap(request));
      batches.add(Set.of(new String(request, US_ASCII).split(",")));
    }
    assertThat(batches).hasSize(2000);
    assertThat(batches.stream().flatMap(Set::stream).distinct())
        .hasSize(Dataset.KEYS)
        .allMatch(key -> key.matches("key:\\d{3}"));
  }
}
