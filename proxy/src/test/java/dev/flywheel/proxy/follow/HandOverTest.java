package dev.flywheel.proxy.follow;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue.S;
import dev.flywheel.proxy.follow.StreamFollower.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Followers that read only under a lease, and pass on their place. */
class HandOverTest implements ChangeListener, Leases {
  private static final String KILL = "the whole table";

  private final FakeStream stream = new FakeStream();
  private final List<String> heard = new ArrayList<>();
  private StreamFollower follower;
  private Listener lease;
  private String position;

  @BeforeEach
  void oneFollows() {
    stream.open("0", null);
    stream.write("0", "history");
    stream.close("0");
    for (String shard : List.of("1", "2", "3")) {
      stream.open(shard, "0");
      stream.write(shard, "history");
    }
    succeed();
    assertThat(heard).containsExactly(KILL);
  }

  @Test
  void aSuccessorHearsExactlyWhatCameBetween() {
    stream.write("1", "read already");
    stream.pass(ofSeconds(1));
    stop();
    stream.write("1", "after a record");
    stream.write("2", "after an iterator");
    stream.close("3");
    stream.open("4", "3");
    stream.write("4", "in a new shard");

    succeed();

    assertThat(heard)
        .containsExactlyInAnyOrder("after a record", "after an iterator", "in a new shard");
  }

  @Test
  void aSuccessorThatCannotUseAnIteratorKillsTheTable() {
    stop();
    stream.failure = ErrorType.ACCESS_DENIED;
    succeed();
    assertThat(heard).contains(KILL);
  }

  @Test
  void anUnreadablePositionIsNone() {
    stop();
    position = "{";
    succeed();
    assertThat(heard).containsExactly(KILL);
  }

  @Test
  void withoutTheLeaseNothingIsPolled() {
    lease.withheld(true);
    stream.pass(ofSeconds(0));
    stream.calls.clear();
    stream.pass(ofSeconds(60));
    assertThat(stream.calls).isEmpty();
    assertThat(follower.status().get("orders").state()).isEqualTo(State.FOLLOWED_BY_PEER);

    lease.withheld(false);
    stream.pass(ofSeconds(0));
    assertThat(follower.status().get("orders").state()).isEqualTo(State.AWAITING_LEASE);
  }

  @Test
  void aHolderThatCannotReadOffersTheLeaseOnce() {
    stream.failure = ErrorType.ACCESS_DENIED;
    stream.pass(ofSeconds(20));
    assertThat(follower.status().get("orders").state()).isEqualTo(State.AWAITING_LEASE);
    assertThat(position).isNotNull();

    lease.granted(null);
    stream.failure = ErrorType.LIMIT_EXCEEDED;
    stream.pass(ofSeconds(60));
    assertThat(follower.status().get("orders").lag()).isGreaterThan(ofSeconds(50));
  }

  private void stop() {
    var stopped = follower.stop();
    stream.pass(ofSeconds(1));
    assertThat(stopped).isDone();
  }

  private void succeed() {
    heard.clear();
    follower = new StreamFollower(stream, this, table -> true, stream, this);
    KeySchema key = new KeySchema(List.of(), List.of());
    follower.tableSeen(
        new TableSchema(
            "orders", "arn", "id", key, Map.of(), new TableSchema.Stream("stream", "KEYS_ONLY")));
    stream.pass(ofSeconds(0));
    lease.granted(position);
    stream.pass(ofSeconds(5));
  }

  @Override
  public void watch(String streamArn, boolean willing, Listener listener) {
    lease = listener;
  }

  @Override
  public void release(String streamArn, String position) {
    this.position = position;
  }

  @Override
  public void itemChanged(ItemChange change) {
    heard.add(((S) change.key().get("pk")).value());
  }

  @Override
  public void tableChanged(String tableName) {
    heard.add(KILL);
  }

  @Override
  public void everythingChanged() {
    heard.add("everything");
  }
}
