package dev.flywheel.cache.read;

import dev.flywheel.cache.fill.Spending;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.json.JsonBytes;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.result.ItemBytes;
import org.jspecify.annotations.Nullable;

/**
 * GetItem's reply.
 *
 * @param tableName as the client spelled it
 */
record ItemBody(@Nullable ItemBytes item, @Nullable Projection projection, String tableName)
    implements Body {
  @Override
  public long work() {
    return item == null ? 0 : item.length() / (projection == null ? COPY_SPEED : 1);
  }

  @Override
  public byte[] render(Spending spending, MemoryBudget.Share room) {
    if (item != null && projection == null && spending.detail() == ReturnConsumedCapacity.NONE) {
      return item.asReply();
    }
    int length = item == null || projection != null ? 0 : item.length();
    room.take(2L * length);
    JsonBytes out = new JsonBytes(length + 128).append('{');
    if (item != null) {
      item.writeTo(out.field("Item"), projection);
    }
    return Body.finish(out, spending, tableName, null);
  }
}
