package dev.flywheel.proxy.fleet.link;

import dev.flywheel.proxy.fleet.wire.Timing;
import dev.flywheel.proxy.follow.Timeline;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps asking the sentinels which server is the primary. After a planned failover the old one goes
 * on answering for seconds, and members that stayed on it would not hear those on the new one.
 */
final class PrimaryWatch {
  private final Timeline timeline;
  private final Runnable moved;
  private boolean stopped;

  PrimaryWatch(Timeline timeline, Runnable moved) {
    this.timeline = timeline;
    this.moved = moved;
  }

  /**
   * Connect only once this has succeeded, or a failover in between would go unseen.
   *
   * @param sentinels of which the first is known to answer
   */
  Future<?> start(List<Redis> sentinels, String primary) {
    sentinels.stream().skip(1).forEach(other -> askLater(other, primary, null));
    Redis first = sentinels.get(0);
    return address(first, primary).onSuccess(named -> askLater(first, primary, named));
  }

  void stop() {
    stopped = true;
  }

  /** A sentinel that does not answer is no reason to leave a primary that does. */
  private void askLater(Redis sentinel, String primary, @Nullable String before) {
    timeline.later(
        Timing.HEARTBEAT,
        () -> {
          if (stopped) {
            return;
          }
          address(sentinel, primary)
              .onFailure(noAnswer -> askLater(sentinel, primary, before))
              .onSuccess(
                  named -> {
                    if (before == null || named.equals(before)) {
                      askLater(sentinel, primary, named);
                    } else {
                      moved.run();
                    }
                  });
        });
  }

  private static Future<String> address(Redis sentinel, String primary) {
    return sentinel
        .send(Request.cmd(Command.SENTINEL).arg("GET-MASTER-ADDR-BY-NAME").arg(primary))
        .compose(
            address ->
                address == null
                    ? Future.failedFuture("the sentinels do not know the name in --fleet-primary")
                    : Future.succeededFuture(address.toString()));
  }
}
