package dev.flywheel.proxy.http;

import io.netty.util.AsciiString;

/** DynamoDB's header names and values, hashed and encoded once. */
public final class Headers {
  public static final AsciiString TARGET = AsciiString.cached("x-amz-target");
  public static final AsciiString AMZ_DATE = AsciiString.cached("x-amz-date");
  public static final AsciiString CRC32 = AsciiString.cached("x-amz-crc32");
  public static final AsciiString REQUEST_ID = AsciiString.cached("x-amzn-RequestId");
  public static final AsciiString CACHE_STATUS = AsciiString.cached("Cache-Status");
  public static final AsciiString JSON = AsciiString.cached("application/x-amz-json-1.0");

  private Headers() {}
}
