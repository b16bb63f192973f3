package dev.flywheel.proxy.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/** Endpoint discovery. The upstream's answer would lead clients around the proxy. */
final class Discovery {
  private static final int CACHE_MINUTES = 1440;

  private Discovery() {}

  /** Names the address by which the client reached us. */
  static Reply describeEndpoints(Head head, SocketAddress local) {
    AsciiString host = head.get(HttpHeaderNames.HOST);
    ObjectNode reply = Json.object();
    reply
        .putArray("Endpoints")
        .addObject()
        .put(
            "Address",
            host != null
                ? host.toString()
                : NetUtil.toSocketAddressString((InetSocketAddress) local))
        .put("CachePeriodInMinutes", CACHE_MINUTES);
    return Reply.ok(reply);
  }
}
