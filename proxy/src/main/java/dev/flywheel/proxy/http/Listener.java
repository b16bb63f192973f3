package dev.flywheel.proxy.http;

import io.vertx.core.net.PemKeyCertOptions;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where and how the DynamoDB API is served.
 *
 * @param port 0 for any free port
 * @param reportsCache whether replies carry {@code Cache-Status}
 * @param spareHeap the heap, in bytes, that the cache leaves for everything else
 */
public record Listener(
    String host, int port, int threads, @Nullable Tls tls, boolean reportsCache, long spareHeap) {

  /** A certificate chain and its private key, as PEM files. */
  public record Tls(Path certificate, Path key) {
    PemKeyCertOptions options() {
      return new PemKeyCertOptions().setCertPath(certificate.toString()).setKeyPath(key.toString());
    }
  }

  /** A connection can hold its headers, a small body and a small reply without asking for room. */
  int maxConnections() {
    return (int) Math.max(256, Math.min(20_000, spareHeap / (128 * 1024)));
  }
}
