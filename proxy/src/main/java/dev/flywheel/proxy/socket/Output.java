package dev.flywheel.proxy.socket;

import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.memory.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends one connection's replies. Owned by the connection's event loop. */
public final class Output {
  /** A large body goes out in slices, so that it is never copied whole and its progress shows. */
  private static final int SLICE_BYTES = 64 * 1024;

  /** With its head, this fits the largest buffer that Netty reuses at little cost. */
  private static final int POOLED_BYTES = 15 * 1024;

  private static final WriteBufferWaterMark UNSENT = new WriteBufferWaterMark(8 * 1024, 32 * 1024);

  /** By name, as the native transports' classes need not be present. */
  private static final List<ChannelOption<Long>> TCP_NOTSENT_LOWAT =
      List.of(
          ChannelOption.valueOf("io.netty.channel.uring.IoUringChannelOption#TCP_NOTSENT_LOWAT"),
          ChannelOption.valueOf("io.netty.channel.epoll.EpollChannelOption#TCP_NOTSENT_LOWAT"));

  private final ChannelHandlerContext context;
  private final Channel channel;
  private final Flusher flusher;
  private final Silence silence;
  private final Runnable onSent;
  private final long writableWhenEmpty;
  private boolean sendingLarge;

  /** It calls {@code onSent} when the last slice of a large reply has gone. */
  Output(ChannelHandlerContext context, Flusher flusher, Silence silence, Runnable onSent) {
    this.context = context;
    this.channel = context.channel();
    this.flusher = flusher;
    this.silence = silence;
    this.onSent = onSent;
    flusher.prepare(context);
    channel.config().setWriteBufferWaterMark(UNSENT);
    writableWhenEmpty = channel.bytesBeforeUnwritable();
    // The kernel would queue megabytes, and a slow reader would seem silent while it read those.
    if (TCP_NOTSENT_LOWAT.stream()
        .noneMatch(option -> channel.config().setOption(option, (long) SLICE_BYTES))) {
      channel.config().setOption(ChannelOption.SO_SNDBUF, 2 * SLICE_BYTES);
    }
  }

  /** How much of a reply's body goes in one buffer with its head. */
  static int firstBytes(Reply reply, MemoryBudget.@Nullable Share room) {
    return Math.min(reply.length(), room == null ? POOLED_BYTES : SLICE_BYTES);
  }

  /**
   * Sends the reply to an API call.
   *
   * @param head in a buffer with room for the {@link #firstBytes}
   * @param room held by a large reply, and closed once that has gone
   */
  void send(ByteBuf head, Reply reply, MemoryBudget.@Nullable Share room) {
    int count = firstBytes(reply, room);
    ByteBuf bytes = append(head, reply, 0, count);
    if (room != null) {
      sendingLarge = true;
      writeSlice(bytes, reply, count, room);
      return;
    }
    for (int end = count; end < reply.length(); end += count) {
      var unused = context.write(bytes, context.voidPromise());
      count = Math.min(reply.length() - end, POOLED_BYTES);
      bytes = append(context.alloc().ioBuffer(count), reply, end, count);
    }
    write(bytes);
  }

  /** Sends a few bytes as they are. */
  public void write(ByteBuf bytes) {
    var unused = context.write(bytes, context.voidPromise());
    flusher.flushSoon(context);
  }

  /** Whether the client has so much left to read that its next request must wait. */
  boolean isBackedUp() {
    return sendingLarge || !channel.isWritable();
  }

  boolean isSendingLarge() {
    return sendingLarge;
  }

  /** Whether closing now would cut off a reply. */
  boolean hasUnsent() {
    return sendingLarge || channel.bytesBeforeUnwritable() < writableWhenEmpty;
  }

  /**
   * Closes once all has been sent.
   *
   * @param outputOnly for a client that may still be sending. Its bytes would reset a closed
   *     socket, and the end of its reply would be lost.
   */
  void closeWhenSent(boolean outputOnly) {
    Runnable close = outputOnly ? this::closeOutput : this::close;
    context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> close.run());
  }

  /** Closes at once, after sending as much as the kernel takes without waiting. */
  void close() {
    var unused = context.flush().close();
  }

  private void closeOutput() {
    SslHandler tls = context.pipeline().get(SslHandler.class);
    var unused = tls != null ? tls.closeOutbound() : ((DuplexChannel) channel).shutdownOutput();
  }

  private static ByteBuf append(ByteBuf out, Reply reply, int offset, int count) {
    reply.copyTo(out.internalNioBuffer(out.writerIndex(), count), offset);
    return out.writerIndex(out.writerIndex() + count);
  }

  /** Writes a slice that reaches to {@code end} in the body, and then the rest. */
  private void writeSlice(ByteBuf slice, Reply reply, int end, MemoryBudget.Share room) {
    context
        .writeAndFlush(slice)
        .addListener(
            written -> {
              silence.end(System.nanoTime());
              if (written.isSuccess() && end < reply.length()) {
                int count = Math.min(reply.length() - end, SLICE_BYTES);
                ByteBuf next = append(context.alloc().ioBuffer(count), reply, end, count);
                writeSlice(next, reply, end + count, room);
              } else if (written.isSuccess()) {
                room.close();
                sendingLarge = false;
                onSent.run();
              } else {
                room.close();
                close();
              }
            });
  }
}
