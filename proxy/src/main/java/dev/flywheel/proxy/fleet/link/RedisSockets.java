package dev.flywheel.proxy.fleet.link;

import static java.util.Objects.requireNonNull;

import dev.flywheel.proxy.follow.Timeline;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection, as three sockets: one that waits for the log, one that adds to it, and one for
 * the shared cache, whose traffic must not hold up the log's.
 */
final class RedisSockets implements Link.Connection {
  /**
   * Numbers each entry, and chains it to the one before. It trims first, since a full server lets a
   * script go on once that has written.
   */
  private static final String APPEND =
      """
      redis.call('XTRIM',KEYS[1],'MINID',ARGV[2])
      local h=redis.call('HMGET',KEYS[2],'n','h')
      local n,p=(h[1] or 0)+1,h[2] or ''
      local id=redis.call('XADD',KEYS[1],'*','n',n,'p',p,'m',ARGV[1])
      redis.call('HSET',KEYS[2],'n',n,'h',redis.sha1hex(p..id..ARGV[1]))
      return id""";

  /** As a script, it goes to the log's node of a cluster. */
  private static final String TIME = "return redis.call('TIME')";

  private static final Duration REOPEN_PAUSE = Duration.ofMillis(250);

  /** Long enough for a cluster to replace a node. Then a new connection tries the next address. */
  private static final int REOPEN_ATTEMPTS = 120;

  private record Open(RedisConnection reader, RedisConnection writer, RedisConnection shared) {}

  private final Timeline timeline;
  private final Consumer<Link.Failure> failed;
  private final PrimaryWatch watch;
  private final List<Redis> clients = new ArrayList<>();

  // The braces keep the log and its head together in a cluster.
  private final String log;
  private final String head;
  private final String besideLog;
  private final String anywhere;

  /** Closing a socket whose server has stopped reading can take long, so we end these ourselves. */
  private final Queue<CompletableFuture<Response>> unanswered = new ArrayDeque<>();

  private @Nullable Open open;
  private boolean reopening;
  private boolean closed;

  RedisSockets(Timeline timeline, String fleet, Consumer<Link.Failure> failed) {
    this.timeline = timeline;
    this.failed = failed;
    watch =
        new PrimaryWatch(
            timeline,
            () ->
                failed.accept(new Link.Failure("the sentinels have named another primary", false)));
    besideLog = "flywheel:{" + fleet + "}:";
    anywhere = "flywheel:" + fleet + ":";
    log = besideLog + "log";
    head = besideLog + "head";
  }

  void open(RedisClients source, Runnable opened) {
    source
        .next(this::own, watch)
        .compose(
            client ->
                Future.all(socket(client), socket(client), socket(client))
                    .map(
                        all ->
                            new Open(
                                all.resultAt(0),
                                all.resultAt(1),
                                reopenedAtEnd(client, all.resultAt(2)))))
        .compose(sockets -> checkRights(sockets.shared).map(sockets))
        .onFailure(this::fail)
        .onSuccess(
            sockets -> {
              open = sockets;
              opened.run();
            });
  }

  @Override
  public void time(LongConsumer then) {
    sockets()
        .reader
        .send(Request.cmd(Command.EVAL).arg(TIME).arg(1).arg(log))
        .map(time -> time.get(0).toLong() * 1000 + time.get(1).toLong() / 1000)
        .onFailure(this::fail)
        .onSuccess(then::accept);
  }

  @Override
  public void read(EntryId after, boolean waits, Consumer<List<LogEntry>> then) {
    Request read = Request.cmd(Command.XREAD).arg("COUNT").arg(Link.PAGE);
    if (waits) {
      read.arg("BLOCK").arg(0);
    }
    sockets()
        .reader
        .send(read.arg("STREAMS").arg(log).arg(after.toString()))
        .map(RedisSockets::entries)
        .onFailure(this::fail)
        .onSuccess(then::accept);
  }

  @Override
  public void append(byte[] message, EntryId keepFrom, Consumer<EntryId> then) {
    Request script = Request.cmd(Command.EVAL).arg(APPEND).arg(2).arg(log).arg(head);
    sockets()
        .writer
        .send(script.arg(message).arg(keepFrom.toString()))
        .map(id -> EntryId.parse(id.toString()))
        .onFailure(this::fail)
        .onSuccess(then::accept);
  }

  @Override
  public CompletableFuture<List<byte @Nullable []>> get(List<String> keys) {
    Request get = Request.cmd(Command.MGET);
    keys.forEach(key -> get.arg(fullName(key)));
    return shared(get)
        .thenApply(
            values -> {
              List<byte @Nullable []> found = new ArrayList<>();
              values.forEach(value -> found.add(value == null ? null : value.toBytes()));
              return found;
            });
  }

  @Override
  public CompletableFuture<?> set(String key, byte[] value, long lifeMillis) {
    return shared(Request.cmd(Command.SET).arg(fullName(key)).arg(value).arg("PX").arg(lifeMillis));
  }

  @Override
  public void close() {
    closed = true;
    watch.stop();
    clients.forEach(Redis::close);
    List.copyOf(unanswered)
        .forEach(call -> call.completeExceptionally(new IOException("it was closed")));
  }

  /** The client has no handler for an error that comes while it is still setting a socket up. */
  void failedUnhandled(Throwable failure) {
    if (open == null) {
      fail(failure);
    }
  }

  /** The log's commands are all used at once, but the shared cache's only later. */
  private Future<?> checkRights(RedisConnection shared) {
    String key = besideLog + "rights";
    return shared
        .send(Request.cmd(Command.MGET).arg(key))
        .compose(absent -> shared.send(Request.cmd(Command.SET).arg(key).arg(0).arg("PX").arg(1)))
        .recover(
            failure ->
                RedisFailures.explain(failure).isMistake()
                    ? Future.failedFuture(failure)
                    : Future.succeededFuture());
  }

  private CompletableFuture<Response> shared(Request request) {
    CompletableFuture<Response> call = new CompletableFuture<>();
    while (!unanswered.isEmpty() && unanswered.peek().isDone()) {
      unanswered.remove();
    }
    unanswered.add(call);
    sockets()
        .shared
        .send(request)
        .onSuccess(call::complete)
        .onFailure(
            failure ->
                call.completeExceptionally(
                    new IOException(RedisFailures.explain(failure).reason())));
    return call;
  }

  private String fullName(String key) {
    return (key.startsWith(Link.BESIDE_LOG) ? besideLog : anywhere) + key;
  }

  private Open sockets() {
    return requireNonNull(open);
  }

  /** An entry that another client has added comes as one that follows nothing, and says nothing. */
  private static List<LogEntry> entries(@Nullable Response streams) {
    List<LogEntry> entries = new ArrayList<>();
    if (streams != null) {
      for (Response entry : streams.get(0).get(1)) {
        EntryId id = EntryId.parse(entry.get(0).toString());
        Response fields = entry.get(1);
        boolean ours = fields.size() >= 6 && fields.get(1).toString().matches("\\d{1,18}");
        entries.add(
            ours
                ? new LogEntry(
                    id, fields.get(1).toLong(), fields.get(3).toString(), fields.get(5).toBytes())
                : new LogEntry(id, 0, "", new byte[0]));
      }
    }
    return entries;
  }

  private void own(Redis client) {
    clients.add(client);
    if (closed) {
      client.close();
    }
  }

  /**
   * A socket that the log needs shows its end in the next call. A cluster's others do not matter.
   */
  private static Future<RedisConnection> socket(Redis client) {
    return client
        .connect()
        .map(socket -> socket.handler(unasked -> {}).exceptionHandler(reset -> {}));
  }

  /**
   * The shared cache lies on every node of a cluster, and the loss of one must not stop the log.
   */
  private RedisConnection reopenedAtEnd(Redis client, RedisConnection shared) {
    Runnable ended =
        () -> {
          if (!reopening && open != null && open.shared.equals(shared)) {
            reopening = true;
            reopen(client, REOPEN_ATTEMPTS);
          }
        };
    return shared.exceptionHandler(reset -> ended.run()).endHandler(end -> ended.run());
  }

  private void reopen(Redis client, int attempts) {
    if (closed) {
      return;
    }
    socket(client)
        .onSuccess(
            shared -> {
              Open old = sockets();
              old.shared.close();
              open = new Open(old.reader, old.writer, reopenedAtEnd(client, shared));
              reopening = false;
            })
        .onFailure(
            failure -> {
              if (attempts == 1) {
                fail(failure);
              } else {
                timeline.later(REOPEN_PAUSE, () -> reopen(client, attempts - 1));
              }
            });
  }

  private void fail(Throwable failure) {
    failed.accept(RedisFailures.explain(failure));
  }
}
