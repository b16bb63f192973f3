package dev.flywheel.proxy.socket;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import java.util.ArrayList;
import java.util.List;

/**
 * Sends an event loop's replies together, once it has read every socket that was ready. That serves
 * more hits a second than reading and sending by turns. Owned by the event loop.
 */
final class Flusher {
  /** io_uring sends in bursts by itself. */
  private final boolean defers;

  private final List<ChannelHandlerContext> waiting = new ArrayList<>();
  private final Runnable flushAll = this::flushAll;

  Flusher(Loop loop) {
    defers = !loop.usesIoUring();
  }

  /** Call this for each new socket. */
  void prepare(ChannelHandlerContext socket) {
    // Netty would otherwise close it at the end of its input, and drop the replies that wait here.
    socket.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, defers);
  }

  /** Sends what has been written to the socket, before the event loop next waits. */
  void flushSoon(ChannelHandlerContext socket) {
    if (!defers) {
      socket.flush();
      return;
    }
    if (waiting.isEmpty()) {
      socket.executor().execute(flushAll);
    }
    waiting.add(socket);
  }

  private void flushAll() {
    // A flush can let a connection answer its next request, which adds to the list.
    ChannelHandlerContext[] sockets = waiting.toArray(ChannelHandlerContext[]::new);
    waiting.clear();
    for (ChannelHandlerContext socket : sockets) {
      socket.flush();
    }
  }
}
