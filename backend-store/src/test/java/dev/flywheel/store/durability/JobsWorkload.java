package dev.flywheel.store.durability;

import static dev.flywheel.protocol.Operation.CREATE_BACKUP;
import static dev.flywheel.protocol.Operation.IMPORT_TABLE;
import static dev.flywheel.protocol.Operation.RESTORE_TABLE_TO_POINT_IN_TIME;

import dev.flywheel.store.FeatureSettings;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.TestStore;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The process that {@link JobsCrashTest} kills. It counts upward in a table that has a trigger, and
 * prints each number once it is stored. Its first few also start a restore, a backup and an import.
 */
public final class JobsWorkload {
  private JobsWorkload() {}

  /** Takes the data folder, the function's URL and the round. */
  public static void main(String[] args) throws IOException {
    TestStore db =
        new TestStore(
            StoreSettings.in(Path.of(args[0])),
            JobsCrashTest.withTrigger(new FeatureSettings(), URI.create(args[1])));
    int round = Integer.parseInt(args[2]);
    db.advance(Duration.ofHours(round + 1));
    for (int n = round * 1000; n < round * 1000 + 1000; n++) {
      db.put("items", "counter", 0, "n:{N:'" + n + "'}");
      switch (n % 1000) {
        case 1 ->
            db.ok(
                RESTORE_TABLE_TO_POINT_IN_TIME,
                "{SourceTableName:'items', UseLatestRestorableTime:true, TargetTableName:'restored"
                    + n
                    + "'}");
        case 2 -> db.ok(CREATE_BACKUP, "{TableName:'items', BackupName:'backup" + n + "'}");
        case 3 -> db.ok(IMPORT_TABLE, JobsCrashTest.importing("imported" + n));
        default -> {}
      }
      System.out.println(n);
      db.advance(Duration.ofMillis(1));
    }
    var unused = System.in.read();
  }
}
