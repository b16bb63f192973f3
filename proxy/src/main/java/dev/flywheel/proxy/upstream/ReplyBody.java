package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.memory.HeapCost;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.memory.MemoryBudget.Purpose;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import java.util.ArrayList;
import java.util.List;

/** Collects one call's reply, and holds room for it until the cache has done with it. */
final class ReplyBody implements AutoCloseable {
  private final MemoryBudget.Share room;
  private final boolean isPage;
  private final List<Buffer> chunks = new ArrayList<>();
  private int length;
  private boolean closed;

  ReplyBody(Request request, boolean readOnly) {
    room = request.memory().share(readOnly ? Purpose.WORK : Purpose.WRITE_REPLY);
    isPage = request.operation() == Operation.QUERY || request.operation() == Operation.SCAN;
  }

  /** Fails with a {@link DynamoException}, and drops the connection, if there is no room. */
  Future<byte[]> read(HttpClientResponse response) {
    chunks.clear();
    length = 0;
    String header = response.getHeader(HttpHeaders.CONTENT_LENGTH);
    long declared = header == null ? 0 : Long.parseLong(header);
    Promise<Void> whole = Promise.promise();
    response
        .exceptionHandler(whole::tryFail)
        .endHandler(whole::tryComplete)
        .handler(
            chunk -> {
              try {
                add(chunk, declared);
              } catch (DynamoException noRoom) {
                whole.tryFail(noRoom);
                response.request().reset();
              }
            });
    return whole.future().map(ended -> join());
  }

  @Override
  public void close() {
    closed = true;
    room.close();
    chunks.clear();
  }

  private void add(Buffer chunk, long declared) {
    if (!closed) {
      room.growTo(cost(Math.max(declared, (long) length + chunk.length())));
      length += chunk.length();
      chunks.add(chunk);
    }
  }

  private byte[] join() {
    if (closed) {
      throw new IllegalStateException("its reply came too late");
    }
    byte[] body = new byte[length];
    int at = 0;
    for (Buffer chunk : chunks) {
      chunk.getBytes(body, at);
      at += chunk.length();
    }
    chunks.clear();
    if (!isPage) { // The cache never makes a tree of a page.
      room.take(HeapCost.ofTrees(body));
    }
    return body;
  }

  private long cost(long bytes) {
    return Math.min(bytes, Integer.MAX_VALUE)
        * (isPage ? HeapCost.COPIES : HeapCost.COPIES_THROUGH_CACHE);
  }
}
