package dev.flywheel.proxy.follow;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.table.TableListener;
import dev.flywheel.protocol.table.TableSchema;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows the streams of the tables in use, so that writes around the proxy reach its cache. */
public final class StreamFollower implements TableListener {
  private static final System.Logger LOG = System.getLogger(StreamFollower.class.getName());

  /** A holder this far behind offers the lease to the others, which may be able to read. */
  private static final Duration STUCK = Duration.ofSeconds(10);

  private static final Duration STAND_BACK = Duration.ofSeconds(2);

  /** Whether a table's outside writes are followed, and if not, why. */
  public enum State {
    FOLLOWED,
    /** Another member of the fleet holds the lease, and publishes what it reads. */
    FOLLOWED_BY_PEER,
    /** No member that can be heard holds the lease, and this one has not got it yet. */
    AWAITING_LEASE,
    NO_STREAM,
    NOT_SELECTED
  }

  /**
   * One table's state.
   *
   * @param lag how long ago its stream was last read to the end; zero unless we follow it
   */
  public record Status(State state, Duration lag) {}

  private final Backend backend;
  private final ChangeListener changes;
  private final Predicate<String> selected;
  private final Timeline timeline;
  private final Leases leases;

  // Changed only on the timeline.
  private final Map<String, Table> tables = new ConcurrentHashMap<>();
  private boolean stopped;

  /** It reads a stream only while it holds its lease. */
  public StreamFollower(
      Backend backend,
      ChangeListener changes,
      Predicate<String> selected,
      Timeline timeline,
      Leases leases) {
    this.backend = backend;
    this.changes = changes;
    this.selected = selected;
    this.timeline = timeline;
    this.leases = leases;
  }

  @Override
  public void tableSeen(TableSchema schema) {
    timeline.execute(() -> update(schema));
  }

  @Override
  public void tableGone(String tableName) {
    timeline.execute(() -> release(tables.remove(tableName)));
  }

  /** Stops for good, and hands every lease on. */
  public CompletableFuture<Void> stop() {
    return CompletableFuture.runAsync(
        () -> {
          stopped = true;
          tables.keySet().forEach(name -> release(tables.remove(name)));
        },
        timeline);
  }

  /** Each table in use, by name. */
  public Map<String, Status> status() {
    Map<String, Status> status = new TreeMap<>();
    tables.forEach(
        (name, table) -> {
          FollowedStream stream = table.stream;
          status.put(name, new Status(table.state, stream == null ? Duration.ZERO : stream.lag()));
        });
    return status;
  }

  private void update(TableSchema schema) {
    String name = schema.name();
    String arn = schema.stream() == null ? null : schema.stream().arn();
    Table before = tables.get(name);
    if (stopped || (before != null && Objects.equals(before.arn, arn))) {
      return;
    }
    release(before);
    Table table = new Table(name, arn, before == null ? null : before.logged);
    tables.put(name, table);
    table.enter(table.state);
    if (arn != null) {
      leases.watch(arn, selected.test(name), table);
    }
  }

  private void release(@Nullable Table table) {
    if (table != null && table.arn != null) {
      Position position = table.stopReading();
      leases.release(table.arn, position == null ? null : position.text());
    }
  }

  private static @Nullable String advice(State state, boolean selected) {
    String late =
        "outside writes are not followed, and show only when entries expire. To follow them, ";
    return switch (state) {
      case FOLLOWED ->
          "outside writes are followed through its stream. To stop, leave it out of --follow-streams.";
      case FOLLOWED_BY_PEER -> "outside writes are followed by another member of the fleet.";
      case AWAITING_LEASE -> null; // It is brief, or else the fleet has logged why.
      case NOT_SELECTED -> late + "name it in --follow-streams.";
      case NO_STREAM ->
          late
              + "enable its stream (NEW_AND_OLD_IMAGES is best)"
              + (selected ? "." : " and name it in --follow-streams.");
    };
  }

  /** A table with one stream, or with none. */
  private final class Table implements Leases.Listener {
    final String name;
    final @Nullable String arn;
    volatile State state;
    volatile @Nullable FollowedStream stream;
    @Nullable State logged;
    boolean stoodBack;

    Table(String name, @Nullable String arn, @Nullable State logged) {
      this.name = name;
      this.arn = arn;
      this.logged = logged;
      state = arn == null ? State.NO_STREAM : unfollowed();
    }

    @Override
    public void granted(@Nullable String position) {
      ifCurrent(
          () -> {
            FollowedStream followed =
                new FollowedStream(name, Objects.requireNonNull(arn), backend, changes, timeline);
            followed.start(position == null ? null : Position.parse(position));
            stream = followed;
            enter(State.FOLLOWED);
            if (leases != Leases.ALONE) {
              watchProgress(followed);
            }
          });
    }

    @Override
    public void withheld(boolean peerFollows) {
      ifCurrent(
          () -> {
            stopReading();
            enter(peerFollows ? State.FOLLOWED_BY_PEER : unfollowed());
          });
    }

    @Nullable Position stopReading() {
      FollowedStream followed = stream;
      stream = null;
      return followed == null ? null : followed.stop();
    }

    void enter(State next) {
      state = next;
      String advice = advice(next, selected.test(name));
      if (advice != null && next != logged) {
        logged = next;
        LOG.log(Level.INFO, "Table {0}: {1}", name, advice);
      }
    }

    /** It stands back once only: if none can read, the lag must grow where an alert sees it. */
    private void watchProgress(FollowedStream followed) {
      followed.later(
          STUCK,
          () -> {
            boolean stuck = followed.lag().compareTo(STUCK) >= 0;
            if (stuck && !stoodBack) {
              release(this);
              enter(State.AWAITING_LEASE);
              timeline.later(
                  STAND_BACK,
                  () -> ifCurrent(() -> leases.watch(Objects.requireNonNull(arn), true, this)));
            } else {
              watchProgress(followed);
            }
            stoodBack = stuck;
          });
    }

    private State unfollowed() {
      return selected.test(name) ? State.AWAITING_LEASE : State.NOT_SELECTED;
    }

    private void ifCurrent(Runnable task) {
      timeline.execute(
          () -> {
            if (tables.get(name) == this) {
              task.run();
            }
          });
    }
  }
}
