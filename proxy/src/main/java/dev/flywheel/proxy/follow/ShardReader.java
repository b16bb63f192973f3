package dev.flywheel.proxy.follow;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Polls one shard until it is drained. Owned by the timeline. */
final class ShardReader {
  /** As Lambda polls. With the limit of five calls a second, it leaves a record 750 ms to spare. */
  private static final Duration POLL = Duration.ofMillis(250);

  // A page this large may have been cut short, so more is probably waiting.
  private static final int FULL_RECORDS = 1000;
  private static final int FULL_BYTES = 500_000;

  private final FollowedStream stream;
  private final String shardId;
  private final Backoff backoff = new Backoff();

  private @Nullable String lastSequenceNumber;
  private @Nullable String nextIterator;
  private boolean inherited;
  private boolean fromLatest;
  private volatile long currentAt;

  ShardReader(FollowedStream stream, String shardId, long currentAt) {
    this.stream = stream;
    this.shardId = shardId;
    this.currentAt = currentAt;
  }

  /** Starts at the shard's end, or at its beginning if it was born while we followed. */
  void start(boolean atEnd) {
    fromLatest = atEnd;
    seek();
  }

  /** Goes on from where another proxy's reader stopped. */
  void resume(Position.Shard place) {
    lastSequenceNumber = place.sequenceNumber();
    fromLatest = place.fromLatest();
    if (place.iterator() == null) {
      seek();
    } else {
      inherited = true;
      next(place.iterator(), Duration.ZERO);
    }
  }

  Position.Shard place() {
    // Until its first record, only the iterator tells where a reader that began at the end is.
    boolean byIterator = fromLatest && lastSequenceNumber == null;
    return new Position.Shard(lastSequenceNumber, byIterator ? nextIterator : null, fromLatest);
  }

  /** When the shard was last read to its end, as far as can be told. */
  long currentAt() {
    return currentAt;
  }

  private void seek() {
    nextIterator = null;
    ObjectNode parameters = Json.object().put("ShardId", shardId);
    if (lastSequenceNumber != null) {
      parameters.put("ShardIteratorType", "AFTER_SEQUENCE_NUMBER");
      parameters.put("SequenceNumber", lastSequenceNumber);
    } else {
      parameters.put("ShardIteratorType", fromLatest ? "LATEST" : "TRIM_HORIZON");
    }
    boolean skips = fromLatest && lastSequenceNumber == null;
    if (skips) {
      stream.seekBegan();
    }
    stream.call(
        Operation.GET_SHARD_ITERATOR,
        parameters,
        reply -> {
          if (reply.isOk()) {
            String iterator = reply.json().path("ShardIterator").textValue();
            if (skips) {
              stream.skipped();
            }
            next(iterator, Duration.ZERO);
          } else if (reply.is(ErrorType.VALIDATION)) {
            stream.failed(reply);
            skipAhead(); // The same question would get the same answer.
          } else {
            recover(reply, this::seek);
          }
          if (skips) {
            stream.seekEnded();
          }
        });
  }

  private void poll(String iterator) {
    long askedAt = stream.nanos();
    stream.call(
        Operation.GET_RECORDS,
        Json.object().put("ShardIterator", iterator),
        reply -> {
          // Another proxy's iterator may be of no use under our credentials.
          Runnable again = inherited ? this::seek : () -> poll(iterator);
          inherited = false;
          if (reply.isOk()) {
            read(reply, askedAt);
          } else {
            recover(reply, again);
          }
        });
  }

  private void read(Reply reply, long askedAt) {
    JsonNode page = reply.json();
    backoff.reset();
    for (JsonNode record : page.path("Records")) {
      stream.record(record);
      lastSequenceNumber = record.path("dynamodb").path("SequenceNumber").textValue();
    }
    boolean full = page.path("Records").size() >= FULL_RECORDS || reply.body().length > FULL_BYTES;
    if (!full) {
      currentAt = askedAt;
    }
    next(page.path("NextShardIterator").textValue(), full ? Duration.ZERO : POLL);
  }

  /** Only a missing iterator proves a shard drained: an empty page does not. */
  private void next(@Nullable String iterator, Duration pause) {
    nextIterator = iterator;
    if (iterator == null) {
      stream.drained(shardId, currentAt);
    } else {
      stream.later(pause, () -> poll(iterator));
    }
  }

  private void recover(Reply reply, Runnable again) {
    if (reply.is(ErrorType.RESOURCE_NOT_FOUND)) {
      stream.lost(shardId, currentAt);
    } else if (reply.is(ErrorType.TRIMMED_DATA_ACCESS)) {
      skipAhead();
    } else if (reply.is(ErrorType.EXPIRED_ITERATOR) || reply.is(ErrorType.VALIDATION)) {
      stream.later(backoff.next(), this::seek);
    } else {
      stream.failed(reply);
      stream.later(backoff.next(), again);
    }
  }

  private void skipAhead() {
    lastSequenceNumber = null;
    nextIterator = null;
    fromLatest = true;
    stream.later(backoff.next(), this::seek);
  }
}
