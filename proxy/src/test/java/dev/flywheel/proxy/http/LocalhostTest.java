package dev.flywheel.proxy.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flywheel.proxy.metrics.RequestMeters;
import dev.flywheel.proxy.socket.EventLoops;
import dev.flywheel.proxy.socket.Listener;
import dev.flywheel.proxy.socket.Ports;
import io.netty.util.NetUtil;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalhostTest {
  private static final List<InetAddress> BOTH = List.of(NetUtil.LOCALHOST4, NetUtil.LOCALHOST6);

  private final Vertx vertx = EventLoops.start(2);

  private Ports ports;

  @BeforeEach
  void requireIpv6() throws IOException {
    assumeTrue(NetworkInterface.getByInetAddress(NetUtil.LOCALHOST6) != null, "needs ::1");
  }

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "localhost"})
  void bothAddressesAreServedUntilTheStop(String host) throws IOException {
    int port = start(host, 0);
    for (InetAddress address : BOTH) {
      Socket socket = new Socket(address, port);
      try (Client client = new Client(socket, socket)) {
        assertThat(client.send("GET / HTTP/1.1\r\n\r\n").read().body()).startsWith("healthy");
      }
    }

    ports.drain(Duration.ofSeconds(30)).await();

    for (InetAddress address : BOTH) {
      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> new Socket(address, port).close())
                      .isInstanceOf(ConnectException.class));
    }
  }

  @Test
  void itDoesNotShareLocalhostWithAnotherProgram() throws IOException {
    try (ServerSocket other = new ServerSocket(0, 1, NetUtil.LOCALHOST6)) {
      assertThatThrownBy(() -> start("127.0.0.1", other.getLocalPort()))
          .hasMessageContaining("::1");
    }
  }

  private int start(String host, int port) {
    Gate closed =
        () ->
            (head, body) -> {
              throw new AssertionError("No request is a POST");
            };
    ports = Ports.start(vertx, new Listener(host, 2, null, 1 << 26), new RequestMeters()).await();
    return ports.open(port, new HttpDoor(closed, false)).await();
  }
}
