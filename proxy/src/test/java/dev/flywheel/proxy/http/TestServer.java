package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.proxy.metrics.RequestMeters;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The front door on one event loop, before a backend whose every reply the test gives. */
final class TestServer implements AutoCloseable {
  /** A request that has reached the backend. */
  record Call(Request request, CompletableFuture<Reply> reply) {}

  final BlockingQueue<Call> calls = new LinkedBlockingQueue<>();
  private final Vertx vertx = EventLoops.start(1);
  private final ApiServer api;

  TestServer() {
    Backend backend =
        request -> {
          Call call = new Call(request, new CompletableFuture<>());
          calls.add(call);
          return call.reply();
        };
    Listener listener = new Listener("127.0.0.1", 0, 1, null, true, 64 << 20);
    api =
        ApiServer.start(vertx, listener, () -> (head, body) -> backend, new RequestMeters())
            .await();
  }

  Client connect() throws IOException {
    Socket socket = new Socket();
    socket.setReceiveBufferSize(64 * 1024);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), api.port()));
    return new Client(socket);
  }

  Call nextCall() throws InterruptedException {
    Call call = calls.poll(30, TimeUnit.SECONDS);
    if (call == null) {
      throw new AssertionError("No request reached the backend");
    }
    return call;
  }

  @Override
  public void close() {
    vertx.close().await();
  }
}
