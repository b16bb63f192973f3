package dev.flywheel.proxy.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.util.AsciiString;
import io.vertx.core.MultiMap;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signature Version 4's arithmetic for one key, day and list of headers. Not thread-safe. */
final class Signing {
  private static final HexFormat HEX = HexFormat.of();

  private final MessageDigest sha256;
  private final Mac mac;
  private final String scope;
  private final String headerList;
  private final List<AsciiString> headerNames;

  Signing(String secret, Authorization authorization) {
    scope = authorization.scope();
    headerList = String.join(";", authorization.signedHeaders());
    headerNames = authorization.signedHeaders().stream().map(AsciiString::cached).toList();
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
      mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(("AWS4" + secret).getBytes(UTF_8), mac.getAlgorithm()));
      for (String part : scope.split("/", -1)) {
        mac.init(new SecretKeySpec(mac.doFinal(part.getBytes(UTF_8)), mac.getAlgorithm()));
      }
    } catch (GeneralSecurityException e) {
      throw new AssertionError("Every Java platform has SHA-256 and its HMAC", e);
    }
  }

  boolean matches(String signature, String uri, MultiMap headers, String date, byte[] body) {
    StringBuilder canonical = new StringBuilder(768).append("POST\n");
    int query = uri.indexOf('?');
    canonical.append(query < 0 ? uri + '\n' : uri.replace('?', '\n')).append('\n');
    for (AsciiString name : headerNames) {
      canonical.append(name.toString()).append(':');
      List<String> values = headers.getAll(name);
      for (int i = 0; i < values.size(); i++) {
        String value = values.get(i);
        canonical.append(i == 0 ? "" : ",");
        canonical.append(value.contains("  ") ? value.replaceAll(" +", " ") : value);
      }
      canonical.append('\n');
    }
    canonical.append('\n').append(headerList).append('\n').append(hash(body));
    String toSign =
        String.join(
            "\n",
            Authorization.ALGORITHM,
            date,
            scope,
            hash(canonical.toString().getBytes(ISO_8859_1)));
    String expected = HEX.formatHex(mac.doFinal(toSign.getBytes(ISO_8859_1)));
    return MessageDigest.isEqual(expected.getBytes(ISO_8859_1), signature.getBytes(ISO_8859_1));
  }

  private String hash(byte[] bytes) {
    return HEX.formatHex(sha256.digest(bytes));
  }
}
