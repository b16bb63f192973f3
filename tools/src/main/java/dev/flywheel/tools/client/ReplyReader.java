package dev.flywheel.tools.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Reads HTTP/1.1 replies from one connection. */
final class ReplyReader {
  private static final int MAX_BODY_BYTES = 64 << 20;

  private final InputStream in;
  private final byte[] buffer = new byte[32 << 10];
  private int position;
  private int limit;
  private int lineStart;
  private int lineLength;
  private boolean closing;

  ReplyReader(InputStream in) {
    this.in = in;
  }

  /** Whether the last reply announced the end of the connection. */
  boolean closing() {
    return closing;
  }

  Reply read() throws IOException {
    nextLine();
    if (!lineStartsWith("http/1.") || lineLength < 12) {
      throw new IOException("The reply is not HTTP");
    }
    int status = number(new String(buffer, lineStart + 9, 3, ISO_8859_1), 10);
    int length = 0;
    boolean chunked = false;
    boolean mayLackWrites = false;
    CacheOutcome outcome = CacheOutcome.BYPASS;
    for (nextLine(); lineLength > 0; nextLine()) {
      if (lineStartsWith("content-length:")) {
        length = number(headerValue(), 10);
      } else if (lineStartsWith("cache-status:")) {
        String value = headerValue();
        outcome = CacheStatus.parse(value);
        mayLackWrites = value.contains(Reply.MAY_LACK_WRITES);
      } else if (lineStartsWith("transfer-encoding:")) {
        chunked = true;
      } else if (lineStartsWith("connection:")) {
        closing = headerValue().equalsIgnoreCase("close");
      }
    }
    Reply reply =
        Reply.of(status, chunked ? chunks() : bytes(length)).labelled(outcome, Reply.NO_TABLE);
    return mayLackWrites ? reply.withDetail(Reply.MAY_LACK_WRITES) : reply;
  }

  private byte[] chunks() throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    int length;
    do {
      nextLine();
      length = number(line(), 16);
      body.writeBytes(bytes(length));
      nextLine();
    } while (length > 0);
    return body.toByteArray();
  }

  private byte[] bytes(int length) throws IOException {
    if (length < 0 || length > MAX_BODY_BYTES) {
      throw new IOException("The reply claims a length of " + length);
    }
    byte[] bytes = new byte[length];
    int buffered = Math.min(length, limit - position);
    System.arraycopy(buffer, position, bytes, 0, buffered);
    position += buffered;
    if (in.readNBytes(bytes, buffered, length - buffered) < length - buffered) {
      throw new EOFException("The connection closed within a reply");
    }
    return bytes;
  }

  private void nextLine() throws IOException {
    int length = 0;
    while (true) {
      if (position + length == limit) {
        fill();
      }
      if (buffer[position + length] == '\n') {
        break;
      }
      length++;
    }
    lineStart = position;
    lineLength = Math.max(0, length - 1);
    position += length + 1;
  }

  private void fill() throws IOException {
    System.arraycopy(buffer, position, buffer, 0, limit - position);
    limit -= position;
    position = 0;
    if (limit == buffer.length) {
      throw new IOException("A header of the reply is too long");
    }
    int count = in.read(buffer, limit, buffer.length - limit);
    if (count < 0) {
      throw new EOFException("The connection closed before a reply");
    }
    limit += count;
  }

  private boolean lineStartsWith(String lowerCase) {
    if (lineLength < lowerCase.length()) {
      return false;
    }
    for (int i = 0; i < lowerCase.length(); i++) {
      if ((buffer[lineStart + i] | 0x20) != lowerCase.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  private String line() {
    return new String(buffer, lineStart, lineLength, ISO_8859_1);
  }

  private String headerValue() {
    String line = line();
    return line.substring(line.indexOf(':') + 1).trim();
  }

  private static int number(String text, int radix) throws IOException {
    try {
      return Integer.parseInt(text, radix);
    } catch (NumberFormatException e) {
      throw new IOException("The reply is not HTTP", e);
    }
  }
}
