package dev.flywheel.cache.write;

import dev.flywheel.protocol.result.ItemBytes;
import org.jspecify.annotations.Nullable;

/** An item after a change, in the bytes that the cache holds: known, known absent, or unknown. */
record Image(boolean known, @Nullable ItemBytes item) {
  static final Image UNKNOWN = new Image(false, null);
  static final Image ABSENT = new Image(true, null);
}
