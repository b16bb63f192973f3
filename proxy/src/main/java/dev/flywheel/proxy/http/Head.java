package dev.flywheel.proxy.http;

import io.netty.util.AsciiString;
import io.vertx.core.MultiMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A POST's path and headers. What it returns is good only while that request is being admitted. */
public interface Head {
  /** The path, with any query. */
  String uri();

  /** A header's value, given its name in lower case. Repeated ones are joined with commas. */
  @Nullable AsciiString get(AsciiString name);

  static Head of(String uri, MultiMap headers) {
    return new Head() {
      @Override
      public String uri() {
        return uri;
      }

      @Override
      public @Nullable AsciiString get(AsciiString name) {
        List<String> values = headers.getAll(name);
        return values.isEmpty() ? null : new AsciiString(String.join(",", values));
      }
    };
  }
}
