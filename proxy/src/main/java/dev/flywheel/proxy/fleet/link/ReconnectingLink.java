package dev.flywheel.proxy.fleet.link;

import dev.flywheel.proxy.fleet.wire.Timing;
import dev.flywheel.proxy.follow.Timeline;
import java.time.Duration;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Keeps a connection to the link: replaces it when it fails or misses a deadline. */
public final class ReconnectingLink {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration MEAN_PAUSE = Duration.ofMillis(200);

  /** Hears of the current connection only, on the timeline. */
  public interface Owner {
    void opened();

    void received(byte[] message);

    /** It counts as refused if it ended in an error, and not in a timeout. */
    void lost(String reason, boolean refused);
  }

  private final Link link;
  private final Timeline timeline;
  private final RandomGenerator random;
  private final Owner owner;
  private @Nullable Attempt current;
  private long deadline;
  private boolean closed;

  public ReconnectingLink(Link link, Timeline timeline, RandomGenerator random, Owner owner) {
    this.link = link;
    this.timeline = timeline;
    this.random = random;
    this.owner = owner;
  }

  public void connect() {
    if (!closed) {
      deadline = timeline.nanos() + CONNECT_TIMEOUT.toNanos();
      current = new Attempt();
    }
  }

  public boolean isOpen() {
    return current != null && current.open;
  }

  public void send(byte[] message) {
    if (current != null) {
      current.connection.send(message);
    }
  }

  /** Moves the deadline, when a message has come back and so proved that the connection works. */
  public void keepUntil(long nanos) {
    deadline = nanos;
  }

  public void checkDeadline() {
    if (current != null && timeline.nanos() - deadline > 0) {
      reconnect("no answer in time", false);
    }
  }

  public void close() {
    closed = true;
    disconnect();
  }

  private void disconnect() {
    if (current != null) {
      current.connection.close();
      current = null;
    }
  }

  /** Closes the connection, and opens another after a random pause. */
  public void reconnect(String reason, boolean refused) {
    disconnect();
    long mean = MEAN_PAUSE.toNanos();
    timeline.later(Duration.ofNanos(mean / 2 + random.nextLong(mean)), this::connect);
    owner.lost(reason, refused);
  }

  private final class Attempt implements Link.Listener {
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
      ifCurrent(() -> reconnect(reason, true));
    }

    private void ifCurrent(Runnable event) {
      timeline.execute(
          () -> {
            if (current == this) {
              event.run();
            }
          });
    }
  }
}
