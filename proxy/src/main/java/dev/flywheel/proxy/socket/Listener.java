package dev.flywheel.proxy.socket;

import io.vertx.core.net.PemKeyCertOptions;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where and how the front doors listen.
 *
 * @param spareHeap the heap, in bytes, that the cache leaves for everything else
 */
public record Listener(String host, int threads, @Nullable Tls tls, long spareHeap) {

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
