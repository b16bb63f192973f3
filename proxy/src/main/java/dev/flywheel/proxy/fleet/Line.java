package dev.flywheel.proxy.fleet;

import dev.flywheel.proxy.follow.Timeline;
import java.time.Duration;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Keeps a connection to the link: gives it up when it fails or misses a deadline, and redials. */
final class Line {
  /** Hears of the current connection only, on the timeline. */
  interface Owner {
    void opened();

    void received(byte[] message);

    /** A connection is refused if it ended in an error, and not in silence. */
    void lost(String reason, boolean refused);
  }

  private final Link link;
  private final Timeline timeline;
  private final RandomGenerator random;
  private final Owner owner;
  private @Nullable Call call;
  private long deadline;
  private boolean closed;

  Line(Link link, Timeline timeline, RandomGenerator random, Owner owner) {
    this.link = link;
    this.timeline = timeline;
    this.random = random;
    this.owner = owner;
  }

  void dial() {
    if (!closed) {
      deadline = timeline.nanos() + Timing.CONNECT.toNanos();
      call = new Call();
    }
  }

  boolean isOpen() {
    return call != null && call.open;
  }

  void send(byte[] message) {
    if (call != null) {
      call.connection.send(message);
    }
  }

  /** The connection has proved itself, and is kept until this time. */
  void keepUntil(long nanos) {
    deadline = nanos;
  }

  void checkDeadline() {
    if (call != null && timeline.nanos() - deadline > 0) {
      drop("no answer in time", false);
    }
  }

  void close() {
    closed = true;
    hangUp();
  }

  private void hangUp() {
    if (call != null) {
      call.connection.close();
      call = null;
    }
  }

  /** Gives the connection up, and dials again after a pause. */
  void drop(String reason, boolean refused) {
    hangUp();
    long mean = Timing.RECONNECT.toNanos();
    timeline.later(Duration.ofNanos(mean / 2 + random.nextLong(mean)), this::dial);
    owner.lost(reason, refused);
  }

  private final class Call implements Link.Listener {
    final Link.Connection connection = link.connect(this);
    boolean open;

    @Override
    public void opened() {
      ifCurrent(
          () -> {
            open = true;
            keepUntil(timeline.nanos() + Timing.SILENCE.toNanos());
            owner.opened();
          });
    }

    @Override
    public void received(byte[] message) {
      ifCurrent(() -> owner.received(message));
    }

    @Override
    public void failed(String reason) {
      ifCurrent(() -> drop(reason, true));
    }

    private void ifCurrent(Runnable event) {
      timeline.execute(
          () -> {
            if (call == this) {
              event.run();
            }
          });
    }
  }
}
