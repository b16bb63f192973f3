package dev.flywheel.proxy.http;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.memory.HeapCost;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.socket.RequestBody;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/** Decompresses a request's body, within the limit and the budget. */
final class ContentEncoding {
  private ContentEncoding() {}

  static byte[] decompress(byte[] raw, String encoding, MemoryBudget.Share room) {
    // The first pass only measures, so that a bomb is refused without being held.
    try (InputStream measured = open(raw, encoding);
        InputStream in = open(raw, encoding)) {
      long size = 0;
      byte[] scratch = new byte[8192];
      for (int read; (read = measured.read(scratch)) >= 0; ) {
        size += read;
        if (size > RequestBody.MAX_BYTES) {
          throw RequestBody.tooLarge();
        }
      }
      room.growTo(raw.length + size * HeapCost.COPIES);
      byte[] json = new byte[(int) size];
      in.readNBytes(json, 0, json.length);
      return json;
    } catch (IOException | StackOverflowError corrupt) {
      // Java 17 recurses once for each empty member of a gzip stream.
      throw new DynamoException(ErrorType.SERIALIZATION, "The body cannot be decompressed");
    }
  }

  private static InputStream open(byte[] raw, String encoding) throws IOException {
    InputStream in = new ByteArrayInputStream(raw);
    return switch (encoding.toLowerCase(Locale.ROOT)) {
      case "gzip" -> new GZIPInputStream(in);
      case "deflate" -> new InflaterInputStream(in);
      case "identity", "" -> in;
      default ->
          throw new DynamoException(
              ErrorType.SERIALIZATION, "Content-Encoding must be gzip, deflate or identity");
    };
  }
}
