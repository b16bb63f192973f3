package dev.flywheel.store.kinesis;

import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.catalog.View;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.job.AwsClients;
import dev.flywheel.store.job.Lag;
import dev.flywheel.store.job.Retries;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.kinesis.Destination.Status;
import dev.flywheel.store.log.ChangeQueue;
import java.lang.System.Logger.Level;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.KinesisException;
import software.amazon.awssdk.services.kinesis.model.PutRecordsRequestEntry;
import software.amazon.awssdk.services.kinesis.model.PutRecordsResponse;
import software.amazon.awssdk.services.kinesis.model.ResourceNotFoundException;

/** Delivers every destination's queue, at least once. One thread runs it. */
public final class KinesisSender implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(KinesisSender.class.getName());
  private static final Duration POLL = Duration.ofMillis(50);
  private static final int MAX_RECORDS = 500;

  /** A larger record may be refused for good, so it is sent alone. */
  private static final int STEP_BYTES = 1_000_000;

  private final StoreParts parts;
  private final KinesisClient client;
  private final Map<Integer, Retries> retries = new HashMap<>();

  public KinesisSender(StoreParts parts, URI endpoint, String region) {
    this.parts = parts;
    this.client = AwsClients.to(endpoint, region, KinesisClient.builder()).build();
  }

  /** Sends each destination one batch, and says how long to wait before the next round. */
  public Duration step() {
    List<Resource> running =
        Destination.KIND.in(parts.ledger().latestCatalog()).filter(Resource::running).toList();
    retries.keySet().retainAll(running.stream().map(Resource::id).toList());
    boolean busy = false;
    for (Resource resource : running) {
      Destination destination = Destination.KIND.stateOf(resource);
      Retries attempts =
          retries.computeIfAbsent(
              resource.id(), id -> new Retries("Sending " + destination.table() + " to Kinesis"));
      try {
        if (attempts.isDue()) {
          busy |=
              destination.status() == Status.ENABLING
                  ? activate(resource.id(), destination)
                  : deliver(resource.id(), destination);
          attempts.succeeded();
        }
      } catch (SdkException e) {
        parts.background().requireOpen();
        attempts.failed(String.valueOf(e.getMessage()));
      }
    }
    return busy ? Duration.ZERO : POLL;
  }

  /** Drops the changes that have waited too long, and the destinations of deleted tables. */
  public static void trim(StoreParts parts, long now) {
    Catalog catalog = parts.ledger().latestCatalog();
    Destination.KIND
        .in(catalog)
        .forEach(
            resource -> {
              Destination destination = Destination.KIND.stateOf(resource);
              Batch batch = new Batch();
              if (ChangeQueue.trim(parts.ledger().latestRows(), batch, resource.id(), now)
                  != null) {
                LOG.log(
                    Level.WARNING,
                    "Changes of {0} did not reach Kinesis within 24 hours, and are lost.",
                    destination.table());
                parts.ledger().write(batch);
              }
              if (catalog.find(destination.table(), destination.tableId()) == null
                  && isEmpty(parts, resource.id())) {
                parts.editor().remove(resource.id());
              }
            });
  }

  public static List<Lag> lags(StoreParts parts) {
    return Destination.KIND
        .in(parts.ledger().latestCatalog())
        .filter(Resource::running)
        .map(
            one ->
                new Lag(
                    Lag.Kind.KINESIS,
                    Destination.KIND.stateOf(one).table(),
                    "",
                    ChangeQueue.waiting(
                        parts.ledger().latestRows(),
                        one.id(),
                        ChangeQueue.before(one.id(), 0),
                        parts.clock().millis())))
        .toList();
  }

  @Override
  public void close() {
    client.close();
  }

  private boolean activate(int id, Destination destination) {
    try {
      client.describeStreamSummary(stream -> stream.streamName(destination.streamName()));
      setStatus(id, Status.ENABLING, Status.ACTIVE, null);
    } catch (ResourceNotFoundException absent) {
      var unused =
          parts.alter(
              destination.table(),
              destination.tableId(),
              draft -> draft.kinesisLog = draft.kinesisLog == id ? 0 : draft.kinesisLog);
      remove(id, Keyspace.CHANGES.of(id).range());
      setStatus(
          id,
          Status.ENABLING,
          Status.ENABLE_FAILED,
          "Kinesis has no stream " + destination.streamName());
    }
    return true;
  }

  /** Returns whether it sent anything. */
  private boolean deliver(int id, Destination destination) {
    if (isEmpty(parts, id)) {
      if (destination.status() == Status.DISABLING) {
        setStatus(id, Status.DISABLING, Status.DISABLED, null);
      }
      return false;
    }
    KeyRange settled =
        ChangeQueue.settledAfter(
            parts.ledger(), destination.table(), id, ChangeQueue.before(id, 0));
    List<byte[]> keys = new ArrayList<>();
    List<PutRecordsRequestEntry> records = new ArrayList<>();
    long[] bytes = {0};
    try (View view = parts.ledger().view()) {
      view.rows()
          .scan(
              settled,
              true,
              (key, value) -> {
                PutRecordsRequestEntry record =
                    KinesisRecords.of(destination, view.catalog().region(), key, value);
                bytes[0] += record.data().asByteArrayUnsafe().length;
                return (records.isEmpty() || bytes[0] <= STEP_BYTES)
                    && keys.add(key)
                    && records.add(record)
                    && records.size() < MAX_RECORDS
                    && bytes[0] <= STEP_BYTES;
              });
    }
    int sent = records.isEmpty() ? 0 : put(destination, records);
    if (sent > 0) {
      remove(id, new KeyRange(keys.get(0), KeyRange.of(keys.get(sent - 1)).to()));
    }
    if (sent < records.size()) {
      throw SdkException.create("Kinesis refused some of the records", null);
    }
    return sent > 0;
  }

  /** How many, from the first on, need not be sent again. */
  private int put(Destination destination, List<PutRecordsRequestEntry> records) {
    try {
      PutRecordsResponse response =
          client.putRecords(put -> put.streamName(destination.streamName()).records(records));
      return (int) response.records().stream().takeWhile(one -> one.errorCode() == null).count();
    } catch (KinesisException refused) {
      boolean invalid =
          Objects.toString(refused.awsErrorDetails().errorCode())
              .matches("(Validation|InvalidArgument)Exception");
      if (!invalid || records.get(0).data().asByteArrayUnsafe().length <= STEP_BYTES) {
        throw refused;
      }
      LOG.log(
          Level.WARNING,
          "A change of {0} is too large for its Kinesis stream, and is left out.",
          destination.table());
      return 1;
    }
  }

  private void remove(int id, KeyRange changes) {
    Batch batch = new Batch();
    batch.delete(changes);
    var unused = parts.editor().writeFor(id, batch);
    parts.ledger().synced().join();
  }

  private void setStatus(int id, Status from, Status to, @Nullable String problem) {
    parts
        .editor()
        .update(
            id,
            resource -> {
              Destination now = Destination.KIND.stateOf(resource);
              Resource changed = Destination.KIND.with(resource, now.in(to, problem));
              return now.status() != from
                  ? resource
                  : to == Status.ACTIVE ? changed : changed.finished();
            });
    parts.ledger().synced().join();
  }

  private static boolean isEmpty(StoreParts parts, int id) {
    return parts.ledger().latestRows().firstKey(Keyspace.CHANGES.of(id).range()) == null;
  }
}
