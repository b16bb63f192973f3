package dev.flywheel.store.stream;

import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.StreamDefinition.Shard;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Rows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Removes records after 24 hours, and shards that have been closed for as long. */
public final class StreamTrimmer {
  private static final long RETENTION = Duration.ofHours(24).toMillis();

  private StreamTrimmer() {}

  public static void trim(Ledger ledger, CatalogEditor editor, long now) {
    long horizon = now - RETENTION;
    for (StreamDefinition stream : ledger.latestCatalog().streams().values()) {
      if (stream.createdAt() < horizon) {
        editor.trim(
            stream.arn(), (current, batch) -> keep(ledger.latestRows(), current, horizon, batch));
      }
    }
  }

  private static List<Shard> keep(Rows rows, StreamDefinition stream, long horizon, Batch batch) {
    List<Shard> kept = new ArrayList<>();
    for (Shard shard : stream.shards()) {
      long through = StreamRecord.positionBefore(rows, stream, shard, horizon);
      if (through > shard.trimmed()) {
        batch.delete(
            new KeyRange(
                stream.recordKey(shard.id(), shard.trimmed()),
                stream.recordKey(shard.id(), through + 1)));
      }
      if (shard.open() || shard.closedAt() >= horizon || through < shard.end()) {
        kept.add(shard.trimmedTo(through));
      }
    }
    return kept;
  }
}
