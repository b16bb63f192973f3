package dev.flywheel.store.replica;

import dev.flywheel.store.disk.Keyspace;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * How far a replica has been sent this one's items. The receiver keeps it as text.
 *
 * @param queue a place in the {@link ChangeQueue}
 * @param copy the last row of a copy that is under way, which comes before the changes after that
 *     place. A copy goes through the items, and then through the versions, for deleted items.
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared with equals.
record Cursor(byte[] queue, byte @Nullable [] copy) {
  /** Null if the text is not a cursor in this queue, as when it is empty. */
  static @Nullable Cursor parse(String text, int queueId) {
    String start = HexFormat.of().formatHex(Keyspace.CHANGES.of(queueId).bytes());
    if (!text.startsWith(start)
        || !text.matches("(\\p{XDigit}{2}){13,}+(/(\\p{XDigit}{2}){5,}+)?")) {
      return null;
    }
    String[] parts = text.split("/", 2);
    return new Cursor(
        HexFormat.of().parseHex(parts[0]),
        parts.length == 1 ? null : HexFormat.of().parseHex(parts[1]));
  }

  String text() {
    return HexFormat.of().formatHex(queue)
        + (copy == null ? "" : "/" + HexFormat.of().formatHex(copy));
  }
}
