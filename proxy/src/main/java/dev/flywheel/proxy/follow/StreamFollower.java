package dev.flywheel.proxy.follow;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.table.TableListener;
import dev.flywheel.protocol.table.TableSchema;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows the streams of the tables in use, so that writes around the proxy reach its cache. */
public final class StreamFollower implements TableListener {
  private static final System.Logger LOG = System.getLogger(StreamFollower.class.getName());

  /** Whether a table's outside writes are followed, and if not, why. */
  public enum State {
    FOLLOWED,
    NO_STREAM,
    NOT_SELECTED
  }

  /**
   * One table's state.
   *
   * @param lag how long ago its stream was last read to the end; zero unless it is followed
   */
  public record Status(State state, Duration lag) {}

  private record Table(State state, @Nullable FollowedStream stream) {}

  private final Backend backend;
  private final ChangeListener changes;
  private final Predicate<String> selected;
  private final Timeline timeline;

  // Changed only on the timeline.
  private final Map<String, Table> tables = new ConcurrentHashMap<>();

  public StreamFollower(
      Backend backend, ChangeListener changes, Predicate<String> selected, Timeline timeline) {
    this.backend = backend;
    this.changes = changes;
    this.selected = selected;
    this.timeline = timeline;
  }

  @Override
  public void tableSeen(TableSchema schema) {
    timeline.execute(() -> update(schema));
  }

  @Override
  public void tableGone(String tableName) {
    timeline.execute(() -> stop(tables.remove(tableName)));
  }

  /** Each table in use, by name. */
  public Map<String, Status> status() {
    Map<String, Status> status = new TreeMap<>();
    tables.forEach(
        (name, table) -> {
          Duration lag = table.stream() == null ? Duration.ZERO : table.stream().lag();
          status.put(name, new Status(table.state(), lag));
        });
    return status;
  }

  private void update(TableSchema schema) {
    String name = schema.name();
    Table before = tables.get(name);
    TableSchema.Stream stream = schema.stream();
    Table after;
    if (stream == null) {
      after = new Table(State.NO_STREAM, null);
    } else if (!selected.test(name)) {
      after = new Table(State.NOT_SELECTED, null);
    } else if (before != null && before.stream() != null && before.stream().is(stream.arn())) {
      return;
    } else {
      FollowedStream followed = new FollowedStream(name, stream.arn(), backend, changes, timeline);
      after = new Table(State.FOLLOWED, followed);
      followed.start();
    }
    stop(tables.put(name, after));
    if (before == null || before.state() != after.state()) {
      LOG.log(Level.INFO, "Table {0}: {1}", name, advice(after.state(), selected.test(name)));
    }
  }

  private static void stop(@Nullable Table table) {
    if (table != null && table.stream() != null) {
      table.stream().stop();
    }
  }

  private static String advice(State state, boolean selected) {
    String late =
        "outside writes are not followed, and show only when entries expire. To follow them, ";
    return switch (state) {
      case FOLLOWED ->
          "outside writes are followed through its stream. To stop, leave it out of --follow-streams.";
      case NOT_SELECTED -> late + "name it in --follow-streams.";
      case NO_STREAM ->
          late
              + "enable its stream (NEW_AND_OLD_IMAGES is best)"
              + (selected ? "." : " and name it in --follow-streams.");
    };
  }
}
