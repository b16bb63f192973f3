package dev.flywheel.benchmarks.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.Workers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/**
 * Puts a second from 64 threads, each of which waits for its reply. Every key is new and random.
 */
final class SyncedPuts {
  private static final int THREADS = 64;
  private static final String BLANK_KEY = "################";

  private final Endpoint endpoint;
  private final Requests requests;

  SyncedPuts(Endpoint endpoint, Requests requests) {
    this.endpoint = endpoint;
    this.requests = requests;
  }

  /** An item with a payload of 1,000 random characters, which compression cannot shrink. */
  static ObjectNode item(String partition, int sort) {
    byte[] payload = new byte[750];
    ThreadLocalRandom.current().nextBytes(payload);
    return Requests.key(partition, sort)
        .set("payload", Requests.string(Base64.getEncoder().encodeToString(payload)));
  }

  double overHttp(Duration length) throws IOException {
    return rate(
        length,
        repeat -> {
          try (RawClient client = new RawClient(endpoint)) {
            // The key is changed in place, which leaves the cores to a server that has no keys to
            // check the signature with.
            byte[] request = client.encode(Operation.PUT_ITEM, requests.put(item(BLANK_KEY, 0)));
            int keyAt = new String(request, ISO_8859_1).indexOf(BLANK_KEY);
            repeat.with(
                key -> {
                  System.arraycopy(key, 0, request, keyAt, key.length);
                  Reply reply = client.send(request);
                  if (!reply.isOk()) {
                    throw new IOException("PutItem failed: " + RawClient.errorOf(reply));
                  }
                });
          }
        });
  }

  /** With RocksDB's default options, in this process. */
  double intoRocksDb(Path folder, Duration length) throws IOException {
    RocksDB.loadLibrary();
    try (Options options = new Options().setCreateIfMissing(true);
        WriteOptions synced = new WriteOptions().setSync(true);
        RocksDB db = RocksDB.open(options, folder.toString())) {
      return rate(
          length,
          repeat -> {
            byte[] value = Json.bytes(item(BLANK_KEY, 0));
            repeat.with(
                key -> {
                  try {
                    db.put(synced, key, value);
                  } catch (RocksDBException e) {
                    throw new IOException(e);
                  }
                });
          });
    } catch (RocksDBException e) {
      throw new IOException(e);
    }
  }

  private interface Put {
    void put(byte[] key) throws IOException;
  }

  private interface Repeat {
    void with(Put put) throws IOException;
  }

  private interface Writer {
    void run(Repeat repeat) throws IOException;
  }

  private static double rate(Duration length, Writer writer) throws IOException {
    LongAdder puts = new LongAdder();
    long start = System.nanoTime();
    Repeat untilTheEnd =
        put -> {
          while (System.nanoTime() - start < length.toNanos()) {
            put.put(
                HexFormat.of()
                    .toHexDigits(ThreadLocalRandom.current().nextLong())
                    .getBytes(ISO_8859_1));
            puts.increment();
          }
        };
    Workers.run(THREADS, thread -> writer.run(untilTheEnd));
    return puts.sum() * 1e9 / (System.nanoTime() - start);
  }
}
