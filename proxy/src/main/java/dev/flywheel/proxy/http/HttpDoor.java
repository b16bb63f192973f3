package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.proxy.metrics.Protocol;
import dev.flywheel.proxy.socket.Connection;
import dev.flywheel.proxy.socket.Door;
import dev.flywheel.proxy.socket.Shared;
import io.netty.channel.ChannelHandlerContext;
import java.util.function.Function;

/**
 * DynamoDB's JSON protocol over HTTP/1.1.
 *
 * @param gate gives each request its backend
 * @param reportsCache whether replies carry {@code Cache-Status}
 */
public record HttpDoor(Gate gate, boolean reportsCache) implements Door {
  @Override
  public Protocol protocol() {
    return Protocol.HTTP;
  }

  @Override
  public Function<ChannelHandlerContext, Connection> connectionsOn(Shared shared) {
    PlainRequest plain = new PlainRequest();
    ReplyEncoder encoder = new ReplyEncoder(reportsCache);
    return context -> new HttpConnection(context, shared, this, plain, encoder);
  }

  @Override
  public Reply refusal(DynamoException error) {
    return Reply.error(error);
  }
}
