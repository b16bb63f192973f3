package dev.flywheel.app.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.flywheel.app.Flywheel;
import dev.flywheel.app.harness.Api;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

class EmbeddingTest {
  @Test
  void instancesAreApartAndLeaveNoThread() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (Flywheel one = Flywheel.start();
        Flywheel other = Flywheel.start();
        DynamoDbClient client = new Api(other.endpoint()).sdk("any", "any")) {
      new Api(one.endpoint()).createTable("things", false);
      assertThat(client.listTables().tableNames()).isEmpty();
    }
    await()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !before.contains(thread))
                    .noneMatch(thread -> thread.getName().matches("flywheel.*|vert\\.?x.*")));
  }

  @Test
  void aFailedStartSaysWhyAndFreesItsFolder(@TempDir Path data) {
    try (Flywheel first = Flywheel.start()) {
      assertThatIllegalArgumentException()
          .isThrownBy(
              () -> Flywheel.start("--data-dir=" + data, "--port=" + first.endpoint().getPort()))
          .withMessageStartingWith("cannot listen at --port");
    }
    try (Flywheel second = Flywheel.start("--data-dir=" + data)) {
      new Api(second.endpoint()).createTable("kept", false);
    }
    try (Flywheel third = Flywheel.start("--data-dir=" + data)) {
      assertThat(new Api(third.endpoint()).ok("ListTables", "{}").http().body()).contains("kept");
    }
  }

  @Test
  void refusesACacheThatTheHeapCannotHold() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Flywheel.start("--cache-size=1TB"))
        .withMessageContaining("does not fit a heap");
  }
}
