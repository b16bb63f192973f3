package dev.flywheel.proxy.warm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.json.JsonBytes;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The file of hot reads: lines of JSON in gzip, whose checksum shows a torn file. The first names
 * the format and the backend. Each of the others is an object with one field, GetItem or Query,
 * that holds the request.
 *
 * @param backend tells this proxy's file from another's
 */
public record HotFile(Path path, String backend) {
  static final int MAX_READS = 50_000;

  private static final int MAX_BYTES = 16 << 20;
  private static final String FORMAT = "flywheel hot reads 1";

  /** The only operations that are taken from a file, so that none can write. */
  private static final List<Operation> READS = List.of(Operation.GET_ITEM, Operation.QUERY);

  /**
   * Replaces the file in one step. The coldest reads are left out of one that would be too long.
   */
  void write(List<Request> reads) throws IOException {
    Path temporary = createTemporary();
    try {
      try (OutputStream out =
          new BufferedOutputStream(new GZIPOutputStream(Files.newOutputStream(temporary)))) {
        byte[] header = Json.bytes(header());
        out.write(header);
        long length = header.length;
        for (Request read : reads) {
          JsonBytes line = new JsonBytes(read.body().length + 16).append('\n').append('{');
          line.field(read.operation().wireName())
              .append(read.body(), 0, read.body().length)
              .append('}');
          length += line.length();
          if (length >= MAX_BYTES) {
            break;
          }
          out.write(line.toBytes());
        }
      }
      Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  /** Throws {@link IOException}, with the cause in the user's words, unless all of it is good. */
  List<Request> read() throws IOException {
    if (!Files.exists(path)) {
      throw new IOException("does not exist yet");
    }
    if (!Files.isReadable(path)) {
      throw new IOException("cannot be read");
    }
    List<Request> reads = new ArrayList<>();
    ObjectNode header;
    try (InputStream file = Files.newInputStream(path);
        InputStream in = new GZIPInputStream(file)) {
      byte[] all = in.readNBytes(MAX_BYTES);
      if (all.length == MAX_BYTES) {
        throw new IOException("Too long");
      }
      Iterator<String> lines = new String(all, UTF_8).lines().iterator();
      header = parse(lines.hasNext() ? lines.next() : "");
      while (header.equals(header()) && lines.hasNext() && reads.size() < MAX_READS) {
        reads.add(toRequest(parse(lines.next())));
      }
    } catch (IOException | DynamoException malformed) {
      throw new IOException("is torn, or is not Flywheel's", malformed);
    }
    if (!header.equals(header())) {
      throw new IOException("was written for another backend, or by another version");
    }
    return reads;
  }

  private static ObjectNode parse(String line) {
    return Json.parseObject(line.getBytes(UTF_8));
  }

  private static Request toRequest(ObjectNode line) throws IOException {
    for (Operation operation : READS) {
      if (line.has(operation.wireName())) {
        byte[] body = Json.bytes(line.get(operation.wireName()));
        return Request.of(operation, body);
      }
    }
    throw new IOException("Not a read");
  }

  private ObjectNode header() {
    return Json.object().put("format", FORMAT).put("backend", backend);
  }

  private Path folder() {
    return requireNonNull(path.toAbsolutePath().getParent());
  }

  /** Only its owner can read a temporary file, and the move keeps that. */
  private Path createTemporary() throws IOException {
    return Files.createTempFile(folder(), "hot-reads", ".new");
  }
}
