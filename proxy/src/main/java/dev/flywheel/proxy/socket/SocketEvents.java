package dev.flywheel.proxy.socket;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.vertx.core.net.NetSocket;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.function.Function;

/** Passes what happens on a socket to its {@link Connection}. */
final class SocketEvents extends ChannelInboundHandlerAdapter {
  private static final System.Logger LOG = System.getLogger(SocketEvents.class.getName());

  @SuppressWarnings("NullAway.Init") // It needs this handler's context, so it is made second.
  private Connection connection;

  private SocketEvents() {}

  /** Takes a new socket's bytes before Vert.x sees them, and returns the connection made for it. */
  static Connection attach(NetSocket socket, Function<ChannelHandlerContext, Connection> create) {
    ChannelHandlerContext vertx = Loop.handlerOf(socket);
    // That handler is for sending files. It would only put a second queue under our writes.
    if (vertx.pipeline().get(ChunkedWriteHandler.class) != null) {
      vertx.pipeline().remove(ChunkedWriteHandler.class);
    }
    SocketEvents events = new SocketEvents();
    vertx.pipeline().addBefore(vertx.name(), "flywheel", events);
    events.connection = create.apply(vertx.pipeline().context(events));
    socket.shutdownHandler(grace -> events.connection.drain());
    return events.connection;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    connection.received((ByteBuf) bytes);
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    connection.advance();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    connection.abort();
    context.fireChannelInactive();
  }

  /** A client that ends its output has hung up. Over TLS, it may do that by a message alone. */
  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent || event instanceof SslCloseCompletionEvent) {
      connection.abort();
    }
    context.fireUserEventTriggered(event);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable fault) {
    if (!(fault instanceof IOException || fault instanceof DecoderException)) {
      LOG.log(Level.ERROR, "A connection failed unexpectedly", fault);
    }
    connection.abort();
  }
}
