package dev.flywheel.proxy.follow;

import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue.S;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A fake stream, and a listener that notes the key of each change. */
abstract class FollowerTestBase implements ChangeListener {
  static final String INVALIDATE = "the whole table";

  final FakeStream stream = new FakeStream();
  final List<String> heard = new ArrayList<>();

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

  @Override
  public void everythingChanged() {
    heard.add("everything");
  }
}
