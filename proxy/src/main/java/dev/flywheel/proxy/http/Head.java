package dev.flywheel.proxy.http;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request's path and headers. What it returns is valid only while that request is admitted. */
public interface Head {
  /** The path, with any query. */
  String uri();

  /** A header's value, given its name in lower case. Repeated ones are joined with commas. */
  @Nullable AsciiString get(AsciiString name);

  static Head of(String uri, HttpHeaders headers) {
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
