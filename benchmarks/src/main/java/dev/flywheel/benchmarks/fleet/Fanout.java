package dev.flywheel.benchmarks.fleet;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Locale.ROOT;

import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.tools.report.TextTable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The server's processor time to hand one message to one of many subscribers. */
final class Fanout {
  private static final int SUBSCRIBERS = 100;
  private static final int DELIVERIES = 300_000;
  private static final String PAYLOAD = "x".repeat(100);

  private Fanout() {}

  static String measure(Server server) throws IOException {
    List<Socket> sockets = new ArrayList<>();
    try {
      for (int i = 0; i <= SUBSCRIBERS; i++) {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.uri().getPort());
        sockets.add(socket);
        socket.setSoTimeout(10_000);
        if (i > 0) {
          send(socket, "SUBSCRIBE c\r\n");
          expect(socket, "*3\r\n$9\r\nsubscribe\r\n$1\r\nc\r\n:1\r\n");
        }
      }
      // A busy server finds several members' messages waiting, and sends them on in one write.
      TextTable rows = new TextTable();
      for (int together : List.of(1, 10, 100)) {
        double micros = microsPerDelivery(server, sockets, together);
        rows.row(together + " at a time", List.of(String.format(ROOT, "%.2f µs", micros)));
      }
      return "\nThe server's time to deliver 100 bytes to one of 100 subscribers\n" + rows;
    } finally {
      for (Socket socket : sockets) {
        socket.close();
      }
    }
  }

  private static double microsPerDelivery(Server server, List<Socket> sockets, int together)
      throws IOException {
    String push = "*3\r\n$7\r\nmessage\r\n$1\r\nc\r\n$100\r\n" + PAYLOAD + "\r\n";
    String pushes = push.repeat(together);
    int rounds = DELIVERIES / SUBSCRIBERS / (int) Math.sqrt(together);
    Duration before = server.cpuTime();
    for (int round = 0; round < rounds; round++) {
      send(sockets.get(0), ("PUBLISH c " + PAYLOAD + "\r\n").repeat(together));
      expect(sockets.get(0), (":" + SUBSCRIBERS + "\r\n").repeat(together));
      for (Socket subscriber : sockets.subList(1, sockets.size())) {
        expect(subscriber, pushes);
      }
    }
    return server.cpuTime().minus(before).toNanos() / 1e3 / rounds / together / SUBSCRIBERS;
  }

  private static void send(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(US_ASCII));
  }

  private static void expect(Socket socket, String text) throws IOException {
    if (!new String(socket.getInputStream().readNBytes(text.length()), US_ASCII).equals(text)) {
      throw new IOException("The server did not answer as Redis does");
    }
  }
}
