package dev.flywheel.cache.change;

import dev.flywheel.protocol.result.ItemBytes;
import org.jspecify.annotations.Nullable;

/** An item or a row after a change, in the bytes that the cache holds: known, absent or unknown. */
public record Image(boolean known, @Nullable ItemBytes item) {
  public static final Image UNKNOWN = new Image(false, null);
  public static final Image ABSENT = new Image(true, null);

  /** Known to be this, or absent if it is null. */
  public static Image of(@Nullable ItemBytes item) {
    return new Image(true, item);
  }

  /** Whether it is known to be this, or absent if that is null. */
  public boolean is(@Nullable ItemBytes other) {
    return known && ItemBytes.same(item, other);
  }
}
