package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.memory.HeapCost;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.memory.MemoryBudget.Purpose;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Collects a reply's bytes, and holds room for them until the cache has done with them. */
final class ReplyBody implements AutoCloseable {
  private final MemoryBudget.Share forBytes;
  private final MemoryBudget.Share forTrees;
  private final boolean isPage;
  private final List<byte[]> parts = new ArrayList<>(1);
  private long declared;
  private long length;

  /**
   * Writes' replies wait for room, and together take all that they may. So their bytes stop short
   * of the last of the budget, which is left for parsing them and for sending them on.
   */
  ReplyBody(Request request, boolean waitsForRoom) {
    MemoryBudget memory = request.memory();
    forBytes = memory.share(waitsForRoom ? Purpose.READ_REPLY : Purpose.WORK);
    forTrees = memory.share(waitsForRoom ? Purpose.WRITE_REPLY : Purpose.WORK);
    isPage = request.operation() == Operation.QUERY || request.operation() == Operation.SCAN;
  }

  void expect(long contentLength) {
    declared = contentLength;
  }

  void add(byte[] part) {
    parts.add(part);
    length += part.length;
  }

  /** As far as it is known. */
  long size() {
    return Math.max(declared, length);
  }

  /**
   * Takes the room that the body is known to need.
   *
   * @throws DynamoException if there is none
   */
  void reserve() {
    int copies = isPage ? HeapCost.COPIES : HeapCost.COPIES_THROUGH_CACHE;
    forBytes.growTo(Math.min(size(), Integer.MAX_VALUE) * copies);
  }

  /**
   * The complete body, with room to parse it. It may be called again after a refusal.
   *
   * @throws DynamoException if there is no room
   */
  byte[] whole() {
    if (parts.size() != 1) {
      ByteBuffer joined = ByteBuffer.allocate(Math.toIntExact(length));
      parts.forEach(joined::put);
      parts.clear();
      parts.add(joined.array());
    }
    byte[] body = parts.get(0);
    if (!isPage) { // The cache never makes a tree of a page.
      forTrees.growTo(HeapCost.ofTrees(body));
    }
    return body;
  }

  @Override
  public void close() {
    forBytes.close();
    forTrees.close();
    parts.clear();
  }
}
