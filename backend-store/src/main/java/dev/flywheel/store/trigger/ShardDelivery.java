package dev.flywheel.store.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.memory.HeapCost;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.StreamDefinition.Shard;
import dev.flywheel.store.catalog.View;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.Rows;
import dev.flywheel.store.job.Retries;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.stream.ShardNames;
import dev.flywheel.store.stream.StreamRecord;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Delivers one shard to one function, in order. A batch is sent only once the last has succeeded.
 */
final class ShardDelivery {
  private static final System.Logger LOG = System.getLogger(ShardDelivery.class.getName());

  /** Lambda's limit for an event, less room for its frame. */
  private static final int MAX_EVENT_BYTES = 6_000_000;

  private static final long MAX_EVENT_HEAP = 32 << 20;

  private final StoreParts parts;
  private final Invoker invoker;
  private final TriggerSettings settings;
  private final byte[] checkpointKey;
  private final Retries retries;

  /** The position of the last record that is done. */
  private volatile long checkpoint;

  /** While a batch is being retried or halved, it takes no records beyond this. */
  private long batchEnd;

  private int attempts;

  ShardDelivery(StoreParts parts, Invoker invoker, StreamDefinition stream, Shard shard) {
    this.parts = parts;
    this.invoker = invoker;
    this.settings = invoker.settings();
    this.retries = new Retries(settings.describe());
    // By a hash of the URL, which may hold a secret. It goes when the stream does.
    UUID function = UUID.nameUUIDFromBytes(settings.function().toString().getBytes(UTF_8));
    checkpointKey =
        Keyspace.PROGRESS
            .of(stream.id())
            .int64(function.getMostSignificantBits())
            .int64(function.getLeastSignificantBits())
            .int32(shard.id())
            .bytes();
    byte[] stored = parts.ledger().latestRows().get(checkpointKey);
    checkpoint = stored == null ? shard.trimmed() : ByteBuffer.wrap(stored).getLong();
  }

  boolean isFinished(Shard shard) {
    return !shard.open() && checkpoint >= shard.end();
  }

  /** When its oldest waiting record was made, in epoch milliseconds; {@code now} if none waits. */
  long waitingSince(Rows rows, StreamDefinition stream, Shard shard, long now) {
    byte[] next = rows.get(stream.recordKey(shard.id(), Math.max(checkpoint, shard.trimmed()) + 1));
    return next == null ? now : StreamRecord.timeIn(next);
  }

  /** Sends one batch, if one is due. Returns whether any records are now done. */
  boolean step(StreamDefinition stream, Shard shard) {
    if (checkpoint < shard.trimmed()) {
      LOG.log(
          Level.WARNING,
          "{0} lost {1} records, which waited for over 24 hours.",
          settings.describe(),
          shard.trimmed() - checkpoint);
      advance(shard.trimmed());
    }
    List<ObjectNode> records = retries.isDue() ? readBatch(stream, shard) : List.of();
    if (records.isEmpty()) {
      return false;
    }
    long end = checkpoint + records.size();
    Invoker.Outcome outcome = invoker.invoke(records);
    if (outcome.done() > 0) {
      advance(checkpoint + outcome.done());
    }
    if (checkpoint == end) {
      retries.succeeded();
      return true;
    }
    retries.failed(outcome.failure());
    batchEnd = end;
    if (settings.bisect() && end - checkpoint > 1) {
      batchEnd = checkpoint + (end - checkpoint) / 2;
    } else if (settings.retries() >= 0 && attempts++ >= settings.retries()) {
      LOG.log(
          Level.WARNING,
          "{0} discarded the records {1} to {2} of {3}, after its last retry.",
          settings.describe(),
          ShardNames.sequenceNumber(shard, checkpoint + 1),
          ShardNames.sequenceNumber(shard, end),
          stream.arn());
      advance(end);
    }
    return outcome.done() > 0;
  }

  /** It reads only what is durable. None are returned while the batch waits for its window. */
  private List<ObjectNode> readBatch(StreamDefinition stream, Shard shard) {
    boolean retried = batchEnd > checkpoint;
    long most = retried ? batchEnd - checkpoint : settings.batchSize();
    List<ObjectNode> records = new ArrayList<>();
    long[] bytesAndHeap = {0, 0};
    try (View view = parts.ledger().view()) {
      long now = parts.clock().millis();
      long since = waitingSince(view.rows(), stream, shard, now);
      boolean full = view.rows().get(stream.recordKey(shard.id(), checkpoint + most)) != null;
      if (!full
          && !retried
          && shard.open()
          && Math.abs(now - since) < settings.window().toMillis()) {
        return List.of();
      }
      view.rows()
          .scan(
              stream.recordsAfter(shard.id(), checkpoint),
              true,
              (key, value) -> {
                long position = StreamDefinition.positionIn(key);
                ObjectNode record =
                    eventOf(
                        StreamRecord.decode(value),
                        stream,
                        ShardNames.sequenceNumber(shard, position));
                byte[] json = Json.bytes(record);
                bytesAndHeap[0] += json.length + 1;
                bytesAndHeap[1] += HeapCost.ofTrees(json);
                // A trim may have come since the shard was described. The next step sees it.
                boolean follows = position == checkpoint + records.size() + 1;
                return follows
                    && (records.isEmpty()
                        || (bytesAndHeap[0] < MAX_EVENT_BYTES && bytesAndHeap[1] < MAX_EVENT_HEAP))
                    && records.add(record)
                    && records.size() < most;
              });
    }
    return records;
  }

  /** A crash may lose the latest checkpoints, and then their records are sent again. */
  private void advance(long position) {
    checkpoint = position;
    attempts = 0;
    Batch batch = new Batch();
    batch.put(checkpointKey, ByteBuffer.allocate(Long.BYTES).putLong(position).array());
    parts.ledger().write(batch);
    parts.ledger().synced().join();
  }

  private static ObjectNode eventOf(
      StreamRecord record, StreamDefinition stream, String sequenceNumber) {
    ObjectNode json = record.toJson(stream, sequenceNumber).put("eventSourceARN", stream.arn());
    if (record.byService()) {
      // Lambda spells these otherwise than GetRecords does.
      json.putObject("userIdentity")
          .put("type", "Service")
          .put("principalId", "dynamodb.amazonaws.com");
    }
    return json;
  }
}
