package dev.flywheel.proxy.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flywheel.proxy.harness.Wire;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;

/** A connection that sends exactly the bytes that it is given. */
final class Client implements AutoCloseable {
  record Response(int status, Map<String, String> headers, String body) {}

  final Socket tcp;

  /** The same, or TLS over it. */
  final Socket socket;

  final InputStream in;

  Client(Socket tcp, Socket socket) throws IOException {
    this.tcp = tcp;
    this.socket = socket;
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
    in = new BufferedInputStream(socket.getInputStream());
  }

  static String head(String operation, int length, String... headers) {
    StringBuilder head = new StringBuilder("POST / HTTP/1.1\r\nHost: localhost\r\n");
    head.append("X-Amz-Target: DynamoDB_20120810.").append(operation).append("\r\n");
    for (String header : headers) {
      head.append(header).append("\r\n");
    }
    return head + "Content-Length: " + length + "\r\n\r\n";
  }

  static String request(String operation, String body, String... headers) {
    return head(operation, body.length(), headers) + body;
  }

  Client send(String bytes) throws IOException {
    socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    return this;
  }

  /** Reads a reply up to its body. */
  Response readHead() throws IOException {
    int status = Integer.parseInt(Wire.line(in).substring(9, 12));
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = Wire.line(in); !line.isEmpty(); line = Wire.line(in)) {
      String[] parts = line.split(": ?", 2);
      headers.put(parts[0], parts[1]);
    }
    return new Response(status, headers, "");
  }

  Response read() throws IOException {
    Response head = readHead();
    int length = Integer.parseInt(head.headers().getOrDefault("content-length", "0"));
    byte[] body = in.readNBytes(length);
    if (body.length < length) {
      throw new EOFException("The reply was cut off");
    }
    return new Response(head.status(), head.headers(), new String(body, ISO_8859_1));
  }

  @Override
  public void close() throws IOException {
    tcp.close();
  }
}
