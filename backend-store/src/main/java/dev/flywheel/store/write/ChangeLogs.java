package dev.flywheel.store.write;

import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.Replication;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.catalog.Version;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.ItemCodec;
import dev.flywheel.store.disk.Rows;
import dev.flywheel.store.log.ChangeQueue;
import dev.flywheel.store.log.UndoLog;
import dev.flywheel.store.log.Versions;
import dev.flywheel.store.stream.StreamRecord;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Notes one commit's changes in their tables' history, replication log and Kinesis log. */
final class ChangeLogs {
  private final Rows rows;
  private final Batch batch;
  private final long now;
  private final boolean byService;

  /** One for the whole commit, so that no restore sees half of a transaction. */
  private final long stamp;

  ChangeLogs(Ledger ledger, Batch batch, long now, boolean byService) {
    this.rows = ledger.latestRows();
    this.batch = batch;
    this.now = now;
    this.byService = byService;
    stamp = ledger.stamps().next();
    ledger.stamps().saveIn(batch);
  }

  /** The version is null unless the write is another region's. */
  void add(Change change, @Nullable Version replicated) {
    Target target = change.target();
    TableDefinition table = target.table().definition();
    Replication replication = table.replication();
    // Even a write that changes nothing here must beat an earlier one that is on its way.
    if (replication != null) {
      Version version =
          replicated != null
              ? replicated
              : Objects.requireNonNullElse(
                      Versions.of(rows, replication, target.rowKey()), Version.FIRST)
                  .next(stamp, table.region());
      Versions.put(batch, replication, target.rowKey(), version, target.key());
      ChangeQueue.add(
          batch, replication.id(), stamp, target.rowKey(), ItemCodec.encode(target.key()));
    }
    if (Objects.equals(change.before(), change.after())) {
      return;
    }
    if (table.history() != null) {
      UndoLog.add(batch, table.history().id(), target.rowKey(), stamp, change.before());
    }
    if (table.kinesisLog() != 0) {
      StreamRecord record =
          StreamRecord.of(
              StreamDefinition.ViewType.NEW_AND_OLD_IMAGES,
              now,
              byService,
              target.key(),
              change.before(),
              change.after());
      ChangeQueue.add(batch, table.kinesisLog(), stamp, target.rowKey(), record.encode());
    }
  }
}
