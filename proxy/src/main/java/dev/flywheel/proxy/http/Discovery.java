package dev.flywheel.proxy.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;

/** Endpoint discovery. The upstream's answer would lead clients around the proxy. */
final class Discovery {
  private static final int CACHE_MINUTES = 1440;

  private Discovery() {}

  /** Names the address by which the client reached us. */
  static Reply describeEndpoints(HttpServerRequest request) {
    String host = request.getHeader(HttpHeaders.HOST);
    ObjectNode reply = Json.object();
    reply
        .putArray("Endpoints")
        .addObject()
        .put("Address", host != null ? host : request.localAddress().toString())
        .put("CachePeriodInMinutes", CACHE_MINUTES);
    return Reply.ok(reply);
  }
}
