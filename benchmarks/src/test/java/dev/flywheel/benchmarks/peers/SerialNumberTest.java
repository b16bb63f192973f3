package dev.flywheel.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RequestEncoder;
import dev.flywheel.tools.client.Requests;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SerialNumberTest {
  @Test
  void noBoundIsSentTwiceInAnyRound(@TempDir Path folder) throws IOException {
    Set<Long> bounds = ConcurrentHashMap.newKeySet();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 128);
    server.createContext(
        "/",
        exchange -> {
          ObjectNode body = Json.parseObject(exchange.getRequestBody().readAllBytes());
          bounds.add(body.at("/ExpressionAttributeValues/:s/N").asLong());
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    server.start();
    try {
      URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
      ObjectNode query =
          Requests.bind(
              new Requests("table").query("a"), ":s", Requests.number(SerialNumber.PLACEHOLDER));
      byte[] request =
          new RequestEncoder(Endpoint.of(uri)).encode(Operation.QUERY, Json.bytes(query));
      Prebuilt requests = Prebuilt.write(folder, 2, key -> request);
      LeanClient client = new LeanClient(uri, requests, Framing.HTTP, 0, new SerialNumber(), 0);

      long sent = client.run(Duration.ZERO).requests() + client.run(Duration.ZERO).requests();

      assertThat(bounds).hasSize((int) sent).allMatch(bound -> bound < SerialNumber.PLACEHOLDER);
    } finally {
      server.stop(0);
    }
  }
}
