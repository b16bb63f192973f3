package dev.flywheel.proxy.follow;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One stream, with a reader on each of its shards. Owned by the timeline.
 *
 * <p>A record only ever kills, and kills commute. So a child shard is read as soon as it is found,
 * without waiting for its parent to drain.
 */
final class FollowedStream {
  private static final System.Logger LOG = System.getLogger(FollowedStream.class.getName());
  private static final Duration RELIST = Duration.ofSeconds(30);
  private static final Duration COMPLAIN = Duration.ofMinutes(1);

  /** DescribeStream allows ten calls a second, and the table's own consumers need some. */
  private static final Duration LISTING_PAUSE = Duration.ofMillis(250);

  private record Shard(@Nullable String parent, boolean closed) {}

  private final String table;
  private final String arn;
  private final Backend backend;
  private final ChangeListener changes;
  private final Timeline timeline;
  private final Backoff backoff = new Backoff();
  private final Backoff lostBackoff = new Backoff();

  private final Map<String, ShardReader> readers = new ConcurrentHashMap<>();
  private final Set<String> known = new HashSet<>();
  private final Set<String> lost = new HashSet<>();

  /** Drained shards whose children are not found yet, with when each was last read. */
  private final Map<String, Long> childless = new ConcurrentHashMap<>();

  private final long startedAt;
  private volatile boolean listed;
  private boolean listing;
  private boolean stopped;
  private int schedule;
  private int seeks;
  private boolean owesKill;
  private long complainedAt;

  FollowedStream(
      String table, String arn, Backend backend, ChangeListener changes, Timeline timeline) {
    this.table = table;
    this.arn = arn;
    this.backend = backend;
    this.changes = changes;
    this.timeline = timeline;
    startedAt = timeline.nanos();
    complainedAt = startedAt - COMPLAIN.toNanos();
  }

  /** Starts where another proxy stopped, or else at the stream's end, which kills the table. */
  void start(@Nullable Position from) {
    if (from != null) {
      listed = true;
      known.addAll(from.known());
      from.reading()
          .forEach(
              (id, place) -> {
                ShardReader reader = new ShardReader(this, id, startedAt);
                readers.put(id, reader);
                reader.resume(place);
              });
    }
    listAfter(Duration.ZERO);
  }

  /** Stops, and says where, unless a kill is still owed for records that were skipped. */
  @Nullable Position stop() {
    stopped = true;
    Map<String, Position.Shard> reading = new HashMap<>();
    readers.forEach((id, reader) -> reading.put(id, reader.place()));
    return listed && !owesKill && lost.isEmpty() ? new Position(Set.copyOf(known), reading) : null;
  }

  /** May be called from any thread. */
  Duration lag() {
    long now = timeline.nanos();
    long lag = listed ? 0 : now - startedAt;
    for (ShardReader reader : readers.values()) {
      lag = Math.max(lag, now - reader.currentAt());
    }
    for (long readAt : childless.values()) {
      lag = Math.max(lag, now - readAt);
    }
    return Duration.ofNanos(lag);
  }

  /** Calls the Streams API, and handles the reply on the timeline unless we have stopped. */
  void call(Operation operation, ObjectNode parameters, Consumer<Reply> then) {
    if (operation != Operation.GET_RECORDS) {
      parameters.put("StreamArn", arn);
    }
    var unused =
        backend
            .handle(Request.of(operation, parameters))
            .thenAccept(reply -> later(Duration.ZERO, () -> handle(reply, then)));
  }

  void later(Duration delay, Runnable task) {
    timeline.later(
        delay,
        () -> {
          if (!stopped) {
            task.run();
          }
        });
  }

  long nanos() {
    return timeline.nanos();
  }

  void record(JsonNode record) {
    try {
      changes.itemChanged(Records.change(table, record));
    } catch (DynamoException unreadable) {
      changes.tableChanged(table);
    }
  }

  /** A reader asks for its shard's end. */
  void seekBegan() {
    seeks++;
  }

  /** Records were passed over. The kill must follow the skip, or a write could fall between. */
  void skipped() {
    owesKill = true;
  }

  /** Readers that skip together share one kill. */
  void seekEnded() {
    if (--seeks == 0 && owesKill) {
      owesKill = false;
      changes.tableChanged(table);
    }
  }

  /** A shard was not found. If it is listed again, it is read from its end. */
  void lost(String shardId, long readAt) {
    readers.remove(shardId);
    known.remove(shardId);
    lost.add(shardId);
    childless.put(shardId, readAt);
    changes.tableChanged(table);
    listAfter(lostBackoff.next());
  }

  void drained(String shardId, long readAt) {
    readers.remove(shardId);
    childless.put(shardId, readAt);
    backoff.reset();
    listAfter(Duration.ZERO);
  }

  void failed(Reply reply) {
    long now = timeline.nanos();
    if (now - complainedAt >= COMPLAIN.toNanos()) {
      complainedAt = now;
      LOG.log(
          Level.WARNING,
          "Table {0}: its stream cannot be read for now ({1}). Outside writes show late until it can.",
          table,
          reply.errorName());
    }
  }

  private void handle(Reply reply, Consumer<Reply> then) {
    try {
      then.accept(reply);
    } catch (DynamoException unreadable) {
      then.accept(Reply.error(ErrorType.INTERNAL_SERVER_ERROR, "The reply is not JSON"));
    }
  }

  /** Replaces the listing that was planned. One under way plans the next itself. */
  private void listAfter(Duration delay) {
    int planned = ++schedule;
    later(
        delay,
        () -> {
          if (planned == schedule && !listing) {
            listing = true;
            list(new LinkedHashMap<>(), null);
          }
        });
  }

  private void list(Map<String, Shard> shards, @Nullable String after) {
    ObjectNode parameters = Json.object();
    if (after != null) {
      parameters.put("ExclusiveStartShardId", after);
    }
    call(
        Operation.DESCRIBE_STREAM,
        parameters,
        reply -> {
          if (!reply.isOk()) {
            listingFailed(reply);
            return;
          }
          JsonNode stream = reply.json().path("StreamDescription");
          for (JsonNode shard : stream.path("Shards")) {
            boolean closed = shard.path("SequenceNumberRange").hasNonNull("EndingSequenceNumber");
            shards.put(
                shard.path("ShardId").asText(),
                new Shard(shard.path("ParentShardId").textValue(), closed));
          }
          String last = stream.path("LastEvaluatedShardId").textValue();
          if (last != null) {
            later(LISTING_PAUSE, () -> list(shards, last));
          } else {
            adopt(shards);
          }
        });
  }

  private void listingFailed(Reply reply) {
    listing = false;
    failed(reply);
    if (reply.is(ErrorType.RESOURCE_NOT_FOUND)) {
      changes.tableChanged(table); // It was deleted or re-created, which the cache now finds out.
    }
    listAfter(backoff.next());
  }

  private void adopt(Map<String, Shard> shards) {
    listing = false;
    boolean first = !listed;
    Map<String, Long> parents = new HashMap<>(childless);
    seekBegan();
    owesKill |= first;
    shards.forEach(
        (id, shard) -> {
          if (known.add(id) && !(first && shard.closed())) {
            long since = first ? startedAt : parents.getOrDefault(shard.parent(), nanos());
            ShardReader reader = new ShardReader(this, id, since);
            readers.put(id, reader);
            childless.remove(id);
            reader.start(first || lost.contains(id));
          }
          if (shard.parent() != null) {
            childless.remove(shard.parent());
          }
        });
    seekEnded();
    lost.clear();
    listed = true;
    known.removeIf(id -> !shards.containsKey(id) && !readers.containsKey(id));
    childless.keySet().retainAll(shards.keySet());
    // A shard's children can be listed a moment after it ends, and two of them one by one.
    boolean settled = parents.isEmpty() && !readers.isEmpty();
    if (settled) {
      backoff.reset();
      lostBackoff.reset();
    }
    listAfter(settled ? RELIST : backoff.next());
  }
}
