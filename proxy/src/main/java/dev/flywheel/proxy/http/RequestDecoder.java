package dev.flywheel.proxy.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;
import io.vertx.core.http.Http1ServerConfig;
import io.vertx.core.http.impl.http1.VertxHttpRequestDecoder;
import io.vertx.core.net.impl.ShutdownEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Vert.x's decoder, taking a request only when the last one's reply is out of the way. Vert.x's own
 * goes on, so a client that pipelines and never reads would fill the memory with replies, and with
 * decoded requests, which take twenty times their bytes. A {@link PlainRequest} skips the decoding.
 * Owned by the connection's event loop.
 */
final class RequestDecoder extends VertxHttpRequestDecoder {
  /** SDKs send about a dozen. Each takes a hundred bytes of heap, however short it is. */
  private static final int MAX_HEADERS = 100;

  private static final Http1ServerConfig LIMITS =
      new Http1ServerConfig().setMaxHeaderSize(16 * 1024).setMaxChunkSize(64 * 1024);
  private static final WriteBufferWaterMark UNSENT = new WriteBufferWaterMark(8 * 1024, 32 * 1024);

  private final Channel channel;
  private final Connection connection;
  private boolean betweenRequests = true;
  private boolean lastRequest;
  private int headers;
  private boolean holding;
  private @Nullable ShutdownEvent shutdown;

  private RequestDecoder(Channel channel, Connection connection) {
    super(LIMITS);
    this.channel = channel;
    this.connection = connection;
  }

  /** Takes the place of a new connection's decoder. */
  static RequestDecoder install(Channel channel, Connection connection) {
    RequestDecoder decoder = new RequestDecoder(channel, connection);
    channel.config().setWriteBufferWaterMark(UNSENT);
    channel.pipeline().replace(VertxHttpRequestDecoder.class, "httpDecoder", decoder);
    return decoder;
  }

  /** Goes on with whatever waited for the reply. */
  void replied() {
    if (holding || shutdown != null) {
      channel.eventLoop().execute(this::resume);
    }
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws Exception {
    if (mustWait()) {
      holding = true;
      channel.config().setAutoRead(false);
    } else if (!betweenRequests || !connection.takePlain(context, in)) {
      super.decode(context, in, out);
      betweenRequests = false;
      out.forEach(this::passed);
    }
  }

  /**
   * Follows what Vert.x decodes, so that a plain request is looked for only where one can start.
   */
  private void passed(Object message) {
    lastRequest |=
        ((HttpObject) message).decoderResult().isFailure()
            || (message instanceof HttpMessage head && !HttpUtil.isKeepAlive(head));
    betweenRequests = !lastRequest && message instanceof LastHttpContent;
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) throws Exception {
    if (holding) {
      context.fireChannelReadComplete(); // Netty would ask for more, having decoded nothing.
    } else {
      super.channelReadComplete(context);
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    context.fireChannelWritabilityChanged();
    replied();
  }

  /** Told to shut down, Vert.x would cut off a reply that the client is still reading. */
  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
    if (event instanceof ShutdownEvent asked && mustWait()) {
      shutdown = asked;
    } else {
      super.userEventTriggered(context, event);
    }
  }

  @Override
  protected HttpMessage createMessage(String[] initialLine) {
    headers = 0;
    return super.createMessage(initialLine);
  }

  @Override
  protected AsciiString splitHeaderName(byte[] line, int start, int length) {
    if (++headers > MAX_HEADERS) {
      throw new TooLongHttpHeaderException("More than " + MAX_HEADERS + " headers");
    }
    return super.splitHeaderName(line, start, length);
  }

  private boolean mustWait() {
    return connection.isReplying() || !channel.isWritable();
  }

  private void resume() {
    ChannelHandlerContext context = channel.pipeline().context(this);
    if (context == null || mustWait()) {
      return;
    }
    if (shutdown != null) {
      context.fireUserEventTriggered(shutdown);
      shutdown = null;
    } else if (holding) {
      holding = false;
      try {
        channelRead(context, Unpooled.EMPTY_BUFFER);
        channelReadComplete(context);
        channel.config().setAutoRead(!holding);
      } catch (Exception broken) {
        context.fireExceptionCaught(broken);
      }
    }
  }
}
