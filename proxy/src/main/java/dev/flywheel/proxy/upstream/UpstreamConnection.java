package dev.flywheel.proxy.upstream;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/1.1 connection, which carries one request at a time and returns to its pool after each
 * reply. Owned by its event loop.
 */
final class UpstreamConnection extends SimpleChannelInboundHandler<HttpObject> {
  /** Hears of one reply. The last call is either {@link #end} or {@link #broken}. */
  interface Listener {
    void head(HttpResponse head);

    void content(byte[] part);

    void end();

    void broken(Throwable cause);
  }

  private final ConnectionPool pool;
  private final InetAddress address;
  private final long expiresAt;
  private long idleSince = System.nanoTime();

  private @Nullable Channel channel;
  private @Nullable Listener listener;
  private @Nullable ChannelFuture written;
  private boolean interim;
  private boolean keepAlive;

  UpstreamConnection(ConnectionPool pool, InetAddress address) {
    this.pool = pool;
    this.address = address;
    this.expiresAt = pool.host().expiry();
  }

  InetAddress address() {
    return address;
  }

  long expiresAt() {
    return expiresAt;
  }

  long idleSince() {
    return idleSince;
  }

  boolean isOpen() {
    return channel().isActive();
  }

  void send(byte[] head, byte[] body, Listener listener) {
    this.listener = listener;
    ByteBuf request = Unpooled.wrappedBuffer(head, body);
    ChannelFuture writing = channel().writeAndFlush(request);
    written = writing;
    var unused =
        writing.addListener(
            done -> {
              if (!done.isSuccess()) {
                fail(done.cause());
              }
            });
  }

  /** Stops or resumes reading. A little that was already read may still arrive. */
  void reading(boolean on) {
    channel().config().setAutoRead(on);
  }

  /** Whether this listener's reply has yet to end. */
  boolean serves(Listener candidate) {
    return candidate.equals(listener);
  }

  /**
   * Closes with a reset, and tells the listener nothing more. Whatever is still in our buffers or
   * the kernel's is discarded, where an orderly close would go on to deliver it.
   */
  void abort() {
    listener = null;
    if (isOpen()) {
      channel().config().setOption(ChannelOption.SO_LINGER, 0);
      // From the first handler, so that the TLS handler cannot wait to say goodbye.
      var unused = channel().pipeline().firstContext().close();
    }
  }

  /** Closes a connection that carries no request. */
  void close() {
    var unused = channel().close();
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    channel = context.channel();
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
    Listener reader = listener;
    if (reader == null) {
      abort();
    } else if (message.decoderResult().isFailure()) {
      fail(message.decoderResult().cause());
    } else if (message instanceof HttpResponse head) {
      interim = head.status().codeClass() == HttpStatusClass.INFORMATIONAL;
      keepAlive = HttpUtil.isKeepAlive(head);
      if (!interim) {
        reader.head(head);
      }
    } else if (message instanceof HttpContent part && !interim) {
      if (part.content().isReadable()) {
        reader.content(ByteBufUtil.getBytes(part.content()));
      }
      if (part instanceof LastHttpContent && serves(reader)) {
        release();
        reader.end();
      }
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    fail(new IOException("the connection was closed"));
    pool.closed(this);
  }

  private void release() {
    listener = null;
    // A refusal can arrive before the whole request has left.
    if (keepAlive && written != null && written.isSuccess()) {
      idleSince = System.nanoTime();
      reading(true);
      pool.release(this);
    } else {
      abort();
    }
  }

  private void fail(Throwable cause) {
    Listener reader = listener;
    abort();
    if (reader != null) {
      pool.distrust(address);
      reader.broken(cause);
    }
  }

  private Channel channel() {
    return Objects.requireNonNull(channel);
  }
}
