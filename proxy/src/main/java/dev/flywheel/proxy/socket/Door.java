package dev.flywheel.proxy.socket;

import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.proxy.metrics.Protocol;
import io.netty.channel.ChannelHandlerContext;
import java.util.function.Function;

/** The protocol that one port speaks. */
public interface Door {
  Protocol protocol();

  /** What makes one event loop's connections. It is used on that loop alone. */
  Function<ChannelHandlerContext, Connection> connectionsOn(Shared shared);

  /** The error as this protocol sends it. */
  Reply refusal(DynamoException error);
}
