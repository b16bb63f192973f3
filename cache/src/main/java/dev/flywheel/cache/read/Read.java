package dev.flywheel.cache.read;

import dev.flywheel.cache.entry.Bodies;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.expression.Projection;
import org.jspecify.annotations.Nullable;

/**
 * A GetItem, Query or Scan that the cache can serve.
 *
 * @param tableName as the client spelled it
 * @param projection to apply to a whole item; a page comes projected
 */
record Read(
    Request request,
    String tableName,
    Lookup lookup,
    @Nullable Projection projection,
    ReturnConsumedCapacity capacity) {

  /** An entry's body as this client asked for it. */
  byte[] shape(byte[] body) {
    return projection == null ? body : Bodies.ofItem(Bodies.itemIn(body, projection));
  }
}
