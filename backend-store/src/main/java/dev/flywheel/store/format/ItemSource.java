package dev.flywheel.store.format;

import dev.flywheel.protocol.value.Item;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The items of one file, in one format. */
interface ItemSource {
  /**
   * The next item, or null at the end.
   *
   * @throws DynamoException if that item is bad, and the next call goes on after it
   * @throws IOException if the rest of the file cannot be read
   */
  @Nullable Item next() throws IOException;

  /** The line on which the latest item, or fault, starts. The first is 1. */
  long line();
}
