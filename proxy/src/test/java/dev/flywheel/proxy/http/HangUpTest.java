package dev.flywheel.proxy.http;

import static dev.flywheel.proxy.http.Client.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flywheel.protocol.Operation;
import dev.flywheel.proxy.http.TestServer.Call;
import io.vertx.core.transport.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A client that has hung up is known to be gone, and none of its writes starts afterwards. */
class HangUpTest {
  private static final String PUT = request("PutItem", "{}");

  enum HangUp {
    FIN,
    RST,
    /** Over TLS, this sends close_notify and leaves the TCP connection open. */
    END_OF_OUTPUT;

    void of(Client client) throws IOException {
      if (this == END_OF_OUTPUT) {
        client.socket.shutdownOutput();
      } else {
        client.tcp.setSoLinger(this == RST, 0);
        client.tcp.close();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("dev.flywheel.proxy.http.TestServer#setUps")
  void whileAWriteWaitsWithOthersBehindIt(Transport transport, boolean tls) throws Exception {
    try (TestServer server = new TestServer(transport, tls)) {
      for (HangUp hangUp : HangUp.values()) {
        // 3,000 are more than the server usually reads ahead.
        for (int behind : new int[] {0, 3, 3000}) {
          try (Client client = server.connect()) {
            client.send(PUT);
            Call first = server.nextCall();
            client.send(PUT.repeat(behind));
            assertThat(first.request().caller().isGone()).isFalse();

            hangUp.of(client);

            waitFor(hangUp + " behind " + behind, first.request().caller()::isGone);
            first.answer(2);
          }
        }
      }
      assertNoWriteStarted(server);
    }
  }

  @ParameterizedTest
  @MethodSource("dev.flywheel.proxy.http.TestServer#setUps")
  void whileTheEventLoopIsHeldUp(Transport transport, boolean tls) throws Exception {
    try (TestServer server = new TestServer(transport, tls)) {
      for (HangUp hangUp : HangUp.values()) {
        try (Client client = server.connect()) {
          Call earlier = server.serve(client);
          Pause pause = new Pause();
          earlier.context().runOnContext(ignored -> pause.hold());
          pause.begun.join();

          hangUp.of(client.send(PUT));
          pause.over.complete(null);

          waitFor(hangUp.name(), earlier.request().caller()::isGone);
          assertNoWriteStarted(server);
        }
      }
    }
  }

  /** As {@code nc} does. The server finds the request and the end of the input together. */
  @ParameterizedTest
  @MethodSource("dev.flywheel.proxy.http.TestServer#setUps")
  void butAnAnswerThatNeedsNoWaitingStillReachesIt(Transport transport, boolean tls)
      throws Exception {
    try (TestServer server = new TestServer(transport, tls);
        Client client = server.connect()) {
      Pause pause = new Pause();
      server.serve(client).context().runOnContext(ignored -> pause.hold());
      pause.begun.join();

      HangUp.END_OF_OUTPUT.of(client.send("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"));
      pause.over.complete(null);

      assertThat(client.read().status()).isEqualTo(200);
      assertThat(client.in.read()).isEqualTo(-1);
    }
  }

  @Test
  void whileALargeWriteWaitsForAWorker() throws Exception {
    try (TestServer server = new TestServer();
        Client client = server.connect()) {
      Call earlier = server.serve(client);
      Pause pause = new Pause();
      server.vertx.executeBlocking(pause::hold, false);
      pause.begun.join();

      HangUp.FIN.of(client.send(request("PutItem", " ".repeat(100_000))));
      waitFor("FIN", earlier.request().caller()::isGone);
      pause.over.complete(null);

      server.vertx.executeBlocking(() -> "the worker's queue is empty", false).await();
      assertNoWriteStarted(server);
    }
  }

  private static void assertNoWriteStarted(TestServer server) throws Exception {
    try (Client other = server.connect()) {
      other.send(request("DeleteItem", "{}"));
      assertThat(server.nextCall().request().operation()).isEqualTo(Operation.DELETE_ITEM);
      assertThat(server.calls).isEmpty();
    }
  }

  private static void waitFor(String what, Callable<Boolean> condition) {
    await(what).pollInterval(Duration.ofMillis(5)).until(condition);
  }

  /** Holds a thread of the server's. */
  private static final class Pause {
    final CompletableFuture<Void> begun = new CompletableFuture<>();
    final CompletableFuture<Void> over = new CompletableFuture<>();

    Void hold() {
      begun.complete(null);
      return over.join();
    }
  }
}
