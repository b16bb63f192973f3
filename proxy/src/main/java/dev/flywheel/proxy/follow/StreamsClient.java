package dev.flywheel.proxy.follow;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.function.Consumer;

/** Makes one stream's calls and runs its timers, until it is stopped. Owned by the timeline. */
final class StreamsClient implements Timeline {
  private static final System.Logger LOG = System.getLogger(StreamsClient.class.getName());
  private static final Duration WARNING_INTERVAL = Duration.ofMinutes(1);

  private final String table;
  private final String arn;
  private final Backend backend;
  private final Timeline timeline;
  private boolean stopped;
  private long failures;
  private long nextWarningAt;

  StreamsClient(String table, String arn, Backend backend, Timeline timeline) {
    this.table = table;
    this.arn = arn;
    this.backend = backend;
    this.timeline = timeline;
    nextWarningAt = timeline.nanos();
  }

  /** Calls the Streams API, and handles the reply on the timeline. */
  void call(Operation operation, ObjectNode parameters, Consumer<Reply> then) {
    if (operation != Operation.GET_RECORDS) {
      parameters.put("StreamArn", arn);
    }
    var unused =
        backend
            .handle(Request.of(operation, parameters))
            .thenAccept(reply -> execute(() -> handle(reply, then)));
  }

  /** Whether the same call may succeed later. Streams throttle with LimitExceededException. */
  static boolean isTransient(Reply reply) {
    return reply.isTransient() || reply.is(ErrorType.LIMIT_EXCEEDED);
  }

  /** Counts a call that failed, and logs at most one a minute. */
  void reportFailure(Reply reply) {
    failures++;
    if (nanos() - nextWarningAt >= 0) {
      nextWarningAt = nanos() + WARNING_INTERVAL.toNanos();
      LOG.log(
          Level.WARNING,
          "Table {0}: its stream cannot be read for now ({1}). Outside writes show late until it can.",
          table,
          reply.errorName());
    }
  }

  long failures() {
    return failures;
  }

  /** No reply is handled after this, and no timer runs. */
  void stop() {
    stopped = true;
  }

  @Override
  public long nanos() {
    return timeline.nanos();
  }

  @Override
  public void later(Duration delay, Runnable task) {
    timeline.later(
        delay,
        () -> {
          if (!stopped) {
            task.run();
          }
        });
  }

  private static void handle(Reply reply, Consumer<Reply> then) {
    try {
      then.accept(reply);
    } catch (DynamoException unreadable) {
      then.accept(Reply.error(ErrorType.INTERNAL_SERVER_ERROR, "The reply is not JSON"));
    }
  }
}
