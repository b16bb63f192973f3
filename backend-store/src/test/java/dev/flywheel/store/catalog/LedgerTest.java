package dev.flywheel.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Database;
import dev.flywheel.store.disk.Keyspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
  @Test
  void aViewShowsAWriteOnlyOnceItIsSyncedAndNeverChanges(@TempDir Path folder) throws IOException {
    byte[] key = Keyspace.ITEMS.of(1).bytes();
    try (Ledger ledger =
        new Ledger(Database.open(folder, 32 << 20), "us-east-1", InstantSource.system())) {
      Batch batch = new Batch();
      batch.put(key, new byte[] {1});
      ledger.write(batch);
      assertThat(ledger.latestRows().get(key)).containsExactly(1);
      try (View before = ledger.view()) {
        assertThat(before.rows().get(key)).isNull();
        ledger.synced().join();
        try (View after = ledger.view()) {
          assertThat(after.rows().get(key)).containsExactly(1);
        }
        assertThat(before.rows().get(key)).isNull();
      }
    }
  }
}
