package dev.flywheel.tools;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.tools.client.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Serves a function on loopback. Where it gives null, the connection is dropped. */
public final class FakeEndpoint implements AutoCloseable {
  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  public FakeEndpoint(Function<Request, Reply> backend) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 128);
    server.setExecutor(threads);
    server.createContext("/", exchange -> serve(exchange, backend));
    server.start();
  }

  public Endpoint endpoint() {
    return Endpoint.of(URI.create("http://127.0.0.1:" + server.getAddress().getPort()));
  }

  private static void serve(HttpExchange exchange, Function<Request, Reply> backend)
      throws IOException {
    Operation operation = Operation.ofTarget(exchange.getRequestHeaders().getFirst("X-Amz-Target"));
    Reply reply = backend.apply(Request.of(operation, exchange.getRequestBody().readAllBytes()));
    if (reply == null) {
      throw new IOException("Dropped");
    }
    String status = (reply.outcome() == CacheOutcome.HIT ? "" : "fwd=") + reply.outcome().label();
    exchange.getResponseHeaders().add("Cache-Status", "flywheel; " + status);
    exchange.sendResponseHeaders(reply.status(), reply.body().length);
    exchange.getResponseBody().write(reply.body());
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
