package dev.flywheel.store;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.function.BiFunction;

/** An HTTP server on loopback, whose replies the test gives. */
public final class LocalServer implements AutoCloseable {
  private final HttpServer server;

  /** The function takes each exchange, and its request's body. */
  public LocalServer(BiFunction<HttpExchange, ObjectNode, Reply> answer) throws IOException {
    // Without this, each reply's body waits for the client to acknowledge its head.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            Reply reply =
                answer.apply(exchange, Json.parseObject(exchange.getRequestBody().readAllBytes()));
            exchange.sendResponseHeaders(reply.status(), reply.length());
            exchange.getResponseBody().write(reply.body());
          }
        });
    server.start();
  }

  public URI uri() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/");
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
