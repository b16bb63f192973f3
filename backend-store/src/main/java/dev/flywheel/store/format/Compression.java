package dev.flywheel.store.format;

import io.airlift.compress.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;

/** How a file is compressed, named as in DynamoDB's API. */
public enum Compression {
  GZIP,
  ZSTD,
  NONE;

  /** What the file starts like. */
  static Compression of(byte[] start) {
    String hex = HexFormat.of().formatHex(start);
    return hex.startsWith("1f8b") ? GZIP : hex.startsWith("28b52ffd") ? ZSTD : NONE;
  }

  InputStream open(InputStream in) throws IOException {
    return switch (this) {
      case GZIP -> new GZIPInputStream(in, 64 * 1024);
      case ZSTD -> new ZstdInputStream(in);
      case NONE -> in;
    };
  }
}
