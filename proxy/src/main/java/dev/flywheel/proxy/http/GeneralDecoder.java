package dev.flywheel.proxy.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Netty's decoder, for every request that is not a {@link PlainRequest}. It is asked for one part
 * at a time. In a pipeline it would decode all that has arrived, and decoded requests take twenty
 * times their bytes. Owned by the connection's event loop.
 */
final class GeneralDecoder extends HttpRequestDecoder {
  /** SDKs send about a dozen. Each takes a hundred bytes of heap, however short it is. */
  private static final int MAX_HEADERS = 100;

  private static final HttpDecoderConfig LIMITS =
      new HttpDecoderConfig()
          .setMaxInitialLineLength(4 * 1024)
          .setMaxHeaderSize(16 * 1024)
          .setMaxChunkSize(64 * 1024);

  private final ChannelHandlerContext context;
  private final List<Object> decoded = new ArrayList<>(2);
  private int headers;

  GeneralDecoder(ChannelHandlerContext context) {
    super(LIMITS);
    this.context = context;
  }

  /**
   * A request's head, and on later calls the pieces of its body, which the caller releases. Null if
   * more input is needed.
   */
  @Nullable HttpObject next(ByteBuf in) {
    int before = -1;
    while (decoded.isEmpty() && in.isReadable() && in.readerIndex() != before) {
      before = in.readerIndex();
      try {
        decode(context, in, decoded);
      } catch (Exception e) {
        throw new DecoderException(e);
      }
    }
    return decoded.isEmpty() ? null : (HttpObject) decoded.remove(0);
  }

  @Override
  protected HttpMessage createMessage(String[] initialLine) throws Exception {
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
}
