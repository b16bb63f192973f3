package dev.flywheel.store;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a fresh store. */
public abstract class StoreTestBase {
  protected static final String STREAM =
      "StreamSpecification:{StreamEnabled:true, StreamViewType:'NEW_AND_OLD_IMAGES'}";

  /** The global index byG, on the number g. */
  protected static final String INDEXED =
      "AttributeDefinitions:"
          + TestStore.definitions("p:S", "s:N", "g:N")
          + ", GlobalSecondaryIndexes:["
          + TestStore.index("byG", TestStore.key("g"), "ALL")
          + "]";

  @TempDir protected Path folder;
  protected final FeatureSettings features = new FeatureSettings();
  protected TestStore db;

  protected StoreSettings adjust(StoreSettings defaults) {
    return defaults;
  }

  @BeforeEach
  final void open() throws IOException {
    db = new TestStore(adjust(StoreSettings.in(folder)), features);
  }

  @AfterEach
  final void close() {
    db.close();
  }

  protected static void eventually(ThrowingRunnable assertion) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(assertion);
  }
}
