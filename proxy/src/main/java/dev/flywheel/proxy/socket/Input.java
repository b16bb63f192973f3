package dev.flywheel.proxy.socket;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.memory.MemoryBudget.Purpose;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;

/**
 * The bytes that have come from a client and are not yet decoded. It decides when the socket is
 * read. Reading goes on while a request is under way, since that is how a hang-up is seen. Owned by
 * the connection's event loop.
 */
public final class Input {
  /** With this much waiting, reading stops. */
  public static final int READ_AHEAD_BYTES = MemoryBudget.FREE_BYTES;

  /** More than both ends' kernels hold by default, so a hang-up cannot lie further ahead. */
  private static final int FAR_AHEAD_BYTES = 16 << 20;

  private final Channel channel;
  private final MemoryBudget.Share room;
  private ByteBuf bytes = Unpooled.EMPTY_BUFFER;
  private boolean reading = true;
  private boolean farAhead;
  private boolean holdsRoom;

  Input(Channel channel, MemoryBudget budget) {
    this.channel = channel;
    this.room = budget.share(Purpose.WORK);
  }

  /** Takes over the buffer. */
  void add(ByteBuf more) {
    if (!bytes.isReadable()) {
      replaceWith(more);
      return;
    }
    if (bytes.writableBytes() < more.readableBytes()) {
      moveToHeap((size() + more.readableBytes()) * 3 / 2);
    }
    bytes.writeBytes(more);
    more.release();
  }

  /** Whoever decodes some of these moves their reader index. */
  public ByteBuf bytes() {
    return bytes;
  }

  public int size() {
    return bytes.readableBytes();
  }

  void clear() {
    bytes.skipBytes(size());
  }

  /**
   * Asks the kernel whether the client has reset the connection. Netty's io_uring transport misses
   * a reset that arrives together with data.
   */
  boolean wasReset() {
    try {
      return channel instanceof UnixChannel unix
          && unix.fd() instanceof Socket socket
          && socket.getSoError() != 0;
    } catch (IOException closed) {
      return true;
    }
  }

  /** Whether to read past the usual limit, as far as the memory budget allows. */
  void readFarAhead(boolean farAhead) {
    this.farAhead = farAhead;
  }

  /** Frees what has been decoded, and stops or resumes reading. */
  void regulate() {
    if (!bytes.isReadable()) {
      replaceWith(Unpooled.EMPTY_BUFFER);
    }
    boolean full = size() >= READ_AHEAD_BYTES;
    if (holdsRoom && !full) {
      moveToHeap(size());
      room.close();
      holdsRoom = false;
    }
    boolean wanted = !full || (farAhead && size() < FAR_AHEAD_BYTES && takeRoomToGrow());
    if (wanted != reading) {
      reading = wanted;
      channel.config().setAutoRead(wanted);
    }
  }

  private boolean takeRoomToGrow() {
    try {
      room.growTo(3L * size()); // While the buffer grows, the old one is held too.
      holdsRoom = true;
      return true;
    } catch (DynamoException noRoom) {
      return false;
    }
  }

  private void moveToHeap(int capacity) {
    replaceWith(Unpooled.buffer(capacity).writeBytes(bytes));
  }

  private void replaceWith(ByteBuf next) {
    bytes.release();
    bytes = next;
  }
}
