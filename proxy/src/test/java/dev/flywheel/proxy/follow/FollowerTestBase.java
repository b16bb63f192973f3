package dev.flywheel.proxy.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue.S;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A follower of a fake stream, and a listener that notes the key of each change. */
abstract class FollowerTestBase implements ChangeListener {
  static final String INVALIDATE = "the whole table";
  static final Duration SECOND = Duration.ofSeconds(1);
  private static final Duration STEP = Duration.ofMillis(50);

  final FakeStream stream = new FakeStream();
  final List<String> heard = new ArrayList<>();
  StreamFollower follower =
      new StreamFollower(stream, this, "orders"::equals, stream, Leases.ALONE);

  /** Starts to follow, and waits until the table has been invalidated for what came before. */
  void follow() {
    follower.tableSeen(table("orders", "stream"));
    untilHeard(INVALIDATE);
  }

  Duration lag() {
    return follower.status().get("orders").lag();
  }

  List<String> heardIn(Duration time) {
    heard.clear();
    stream.calls.clear();
    stream.pass(time);
    return heard;
  }

  /** Writes a record, and says how long the cache stays stale. */
  Duration staleAfterWriting(String shard, String key) {
    heard.clear();
    stream.write(shard, key);
    return untilHeard(key);
  }

  /** Waits until the key or its table is invalidated. Past a second, the lag must show the wait. */
  Duration untilHeard(String key) {
    Duration stale = Duration.ZERO;
    while (!heard.contains(key) && !heard.contains(INVALIDATE)) {
      assertThat(stale).as("the wait for %s", key).isLessThan(Duration.ofMinutes(2));
      if (stale.compareTo(SECOND) > 0) {
        assertThat(lag())
            .as("the lag, when stale for %s", stale)
            .isGreaterThan(stale.minus(SECOND));
      }
      stream.pass(STEP);
      stale = stale.plus(STEP);
    }
    return stale;
  }

  static TableSchema table(String name, String streamArn) {
    TableSchema.Stream stream =
        streamArn == null ? null : new TableSchema.Stream(streamArn, "KEYS_ONLY");
    return new TableSchema(
        name, "arn", "id", new KeySchema(List.of(), List.of()), Map.of(), stream);
  }

  @Override
  public void itemChanged(ItemChange change) {
    heard.add(((S) change.key().get("pk")).value());
  }

  @Override
  public void tableChanged(String tableName) {
    heard.add(INVALIDATE);
  }
}
