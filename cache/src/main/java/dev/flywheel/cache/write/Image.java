package dev.flywheel.cache.write;

import dev.flywheel.protocol.result.ItemBytes;
import org.jspecify.annotations.Nullable;

/** An item after a change: known to be an item, known to be absent, or unknown. */
record Image(boolean known, @Nullable ItemBytes item) {
  static final Image UNKNOWN = new Image(false, null);
  static final Image ABSENT = new Image(true, null);
}
