package dev.flywheel.app.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.app.Flywheel;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.LinkedHashMap;
import java.util.Map;

/** Calls a server's admin port over loopback, with any headers. JSON takes single quotes. */
record AdminPort(Flywheel server) {
  record Answer(int status, String headers, String body) {
    JsonNode json() {
      return Json.parseObject(body.getBytes(UTF_8));
    }

    JsonNode ok() {
      assertThat(status).as(body).isEqualTo(200);
      return json();
    }
  }

  Answer get(String path, String... headers) {
    return send("GET", path, "", headers);
  }

  Answer post(String path, String json, String... headers) {
    return send("POST", path, json.replace('\'', '"'), headers);
  }

  private Answer send(String method, String path, String body, String... given) {
    int port = server.adminEndpoint().getPort();
    Map<String, String> headers = new LinkedHashMap<>();
    headers.put("Host", "127.0.0.1:" + port);
    headers.put("Connection", "close");
    headers.put("Content-Type", "application/json");
    headers.put("Content-Length", "" + body.getBytes(UTF_8).length);
    for (int i = 0; i < given.length; i += 2) {
      headers.put(given[i], given[i + 1]);
    }
    StringBuilder request = new StringBuilder(method + " " + path + " HTTP/1.1\r\n");
    headers.forEach((name, value) -> request.append(name + ": " + value + "\r\n"));
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write((request + "\r\n" + body).getBytes(UTF_8));
      String[] reply =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      return new Answer(Integer.parseInt(reply[0].substring(9, 12)), reply[0], reply[1]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
