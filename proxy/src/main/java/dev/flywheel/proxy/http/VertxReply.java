package dev.flywheel.proxy.http;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import io.netty.buffer.Unpooled;
import io.netty.util.AsciiString;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.internal.buffer.BufferInternal;

/** Answers a request that Vert.x decoded. */
record VertxReply(HttpServerRequest request, ReplyHeaders headers) implements ReplyHeaders.Sink {
  Future<Void> write(Reply reply, long now) {
    HttpServerResponse response = request.response();
    if (response.closed()) {
      return Future.succeededFuture();
    }
    headers.addAll(reply, now, this);
    return response
        .setStatusCode(reply.status())
        .end(BufferInternal.buffer(Unpooled.wrappedBuffer(reply.body())));
  }

  /** Answers what is not an API call. DynamoDB answers an unsigned GET with its health. */
  void writeHealth() {
    HttpServerResponse response = request.response();
    response.putHeader(HttpHeaders.CONTENT_TYPE, "text/plain");
    headers.addCacheStatus(CacheOutcome.BYPASS, "", this);
    if (!HttpMethod.GET.equals(request.method()) && !HttpMethod.HEAD.equals(request.method())) {
      response.setStatusCode(405).putHeader(HttpHeaders.ALLOW, "GET, HEAD, POST").end();
    } else if ("/".equals(request.path())) {
      response.end("healthy: flywheel ");
    } else {
      response.setStatusCode(404).end("This is the DynamoDB API. Metrics are on the admin port.\n");
    }
  }

  @Override
  public void add(AsciiString name, AsciiString value) {
    request.response().headers().add(name, value);
  }

  @Override
  public void add(AsciiString name, long value) {
    add(name, AsciiString.of(Long.toString(value)));
  }
}
