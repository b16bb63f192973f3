package dev.flywheel.proxy.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.util.zip.GZIPOutputStream;

/** A bare connection, for what no HTTP client would send. JSON takes single quotes. */
public final class Wire implements AutoCloseable {
  public record Response(int status, String body) {
    public boolean is(String error) {
      return status != 200 && body.contains(error);
    }

    /** Whether an SDK would send the request again. */
    public boolean saysBusy() {
      return is("ThrottlingException");
    }

    @Override
    public String toString() {
      return status + " " + body.substring(0, Math.min(body.length(), 300));
    }
  }

  private final Socket socket = new Socket();
  private final InputStream in;

  public Wire(URI endpoint) throws IOException {
    // So that what we leave unread stays in the server, not in our kernel.
    socket.setReceiveBufferSize(64 * 1024);
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
    socket.connect(new InetSocketAddress(endpoint.getHost(), endpoint.getPort()));
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** A request's first lines, with these headers and without a body. */
  public static String head(String operation, String... headers) {
    return "POST / HTTP/1.1\r\nHost: localhost\r\nX-Amz-Target: DynamoDB_20120810.%s\r\n%s\r\n\r\n"
        .formatted(operation, String.join("\r\n", headers));
  }

  public static String request(String operation, String json) {
    return head(operation, "Content-Length: " + json.length()) + json.replace('\'', '"');
  }

  public static String gzipped(String operation, String compressed) {
    return head(operation, "Content-Encoding: gzip", "Content-Length: " + compressed.length())
        + compressed;
  }

  public static String gzip(String json) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(json.replace('\'', '"').getBytes(ISO_8859_1));
    }
    return bytes.toString(ISO_8859_1);
  }

  /** Sends one request on a connection of its own. */
  public static Response exchange(URI endpoint, String request) throws IOException {
    try (Wire wire = new Wire(endpoint)) {
      return wire.send(request).read();
    }
  }

  public Wire send(String bytes) throws IOException {
    for (int at = 0; at < bytes.length(); at += 65_536) {
      String part = bytes.substring(at, Math.min(bytes.length(), at + 65_536));
      socket.getOutputStream().write(part.getBytes(ISO_8859_1));
    }
    return this;
  }

  /** Waits until a reply has begun to arrive, and leaves it unread. */
  public void awaitReply() throws IOException {
    in.mark(1);
    var unused = in.read();
    in.reset();
  }

  public Response read() throws IOException {
    int status = Integer.parseInt(line(in).substring(9, 12));
    int length = 0;
    for (String header = line(in); !header.isEmpty(); header = line(in)) {
      if (header.regionMatches(true, 0, "content-length:", 0, 15)) {
        length = Integer.parseInt(header.substring(15).strip());
      }
    }
    byte[] body = in.readNBytes(length);
    if (body.length < length) {
      throw new EOFException("The reply was cut off");
    }
    return new Response(status, new String(body, ISO_8859_1));
  }

  /** Reads until the server hangs up. It throws if that takes more than 30 seconds. */
  public String readToEnd() throws IOException {
    try {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (SocketException reset) {
      return "";
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  /** The next line of a reply's head. */
  public static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int b = in.read(); b != '\n'; b = in.read()) {
      if (b < 0) {
        throw new EOFException("The server hung up");
      }
      line.append((char) b);
    }
    return line.toString().strip();
  }
}
