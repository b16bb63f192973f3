package dev.flywheel.proxy.signature;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.proxy.http.Head;
import io.netty.util.AsciiString;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Locale;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Signature Version 4's arithmetic for one key, day and list of headers. It is on the hit path, so
 * it works in one reused buffer. Not thread-safe.
 */
public final class Signing {
  /** The form of {@code X-Amz-Date}. */
  public static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

  private static final int HASH_BYTES = 32;
  private static final int MAX_TEXT = 64 * 1024;

  private static final VarHandle PAIRS =
      MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** The two digits of each byte. Writing them one by one takes a twentieth of a check. */
  private static final short[] HEX_PAIRS = hexPairs();

  private static final AsciiString ROOT = AsciiString.of("POST\n/\n");
  private static final AsciiString ALGORITHM = AsciiString.of(Authorization.ALGORITHM + "\n");

  private final MessageDigest sha256;
  private final Mac mac;
  private final AsciiString scopeLine;
  private final AsciiString headerList;
  private final AsciiString[] names;
  private final AsciiString[] labels;

  private final byte[] hash = new byte[HASH_BYTES];
  private byte[] text = new byte[768];
  private int length;

  public Signing(String secret, Authorization authorization) {
    scopeLine = AsciiString.of("\n" + authorization.scope() + "\n");
    headerList = AsciiString.of("\n\n" + String.join(";", authorization.signedHeaders()) + "\n");
    names =
        authorization.signedHeaders().stream()
            .map(name -> AsciiString.cached(name.toLowerCase(Locale.ROOT)))
            .toArray(AsciiString[]::new);
    labels =
        Arrays.stream(names).map(n -> AsciiString.of("\n" + n + ":")).toArray(AsciiString[]::new);
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (GeneralSecurityException e) {
      throw new AssertionError("Every Java platform has SHA-256", e);
    }
    mac = signer(secret, authorization.scope());
  }

  /**
   * What signs for a secret within a scope, such as {@code 20260101/us-east-1/dax/aws4_request}.
   */
  static Mac signer(String secret, String scope) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(("AWS4" + secret).getBytes(UTF_8), mac.getAlgorithm()));
      for (String part : scope.split("/", -1)) {
        mac.init(new SecretKeySpec(mac.doFinal(part.getBytes(UTF_8)), mac.getAlgorithm()));
      }
      return mac;
    } catch (GeneralSecurityException e) {
      throw new AssertionError("Every Java platform has HmacSHA256", e);
    }
  }

  /** The signature of a request whose headers have no runs of spaces. */
  public String sign(Head head, AsciiString date, byte[] body) {
    compute(head, date, body, false);
    return new String(text, 0, length, US_ASCII);
  }

  public boolean matches(AsciiString signature, Head head, AsciiString date, byte[] body) {
    // Signers shorten each run of spaces to one. Few headers have any, so that is tried second.
    return matches(signature, head, date, body, false)
        || matches(signature, head, date, body, true);
  }

  private boolean matches(
      AsciiString signature, Head head, AsciiString date, byte[] body, boolean squeeze) {
    compute(head, date, body, squeeze);
    return signature.length() == length && equalsInConstantTime(signature);
  }

  /** Leaves the signature as the text. */
  private void compute(Head head, AsciiString date, byte[] body, boolean squeeze) {
    length = 0;
    append(head.uri().equals("/") ? ROOT : firstLines(head.uri()));
    for (int i = 0; i < names.length; i++) {
      AsciiString value = head.get(names[i]);
      append(labels[i]);
      if (value != null) {
        append(squeeze ? AsciiString.of(value.toString().replaceAll(" +", " ")) : value);
      }
    }
    append(headerList);
    digest(body, body.length);
    appendHex(hash);
    digest(text, length);

    length = 0;
    append(ALGORITHM);
    append(date);
    append(scopeLine);
    appendHex(hash);
    mac.update(text, 0, length);

    length = 0;
    appendHex(mac.doFinal());
  }

  private static AsciiString firstLines(String uri) {
    return AsciiString.of(
        "POST\n" + (uri.contains("?") ? uri.replaceFirst("\\?", "\n") : uri + "\n"));
  }

  private void digest(byte[] bytes, int count) {
    sha256.update(bytes, 0, count);
    try {
      sha256.digest(hash, 0, HASH_BYTES);
    } catch (GeneralSecurityException e) {
      throw new AssertionError("A SHA-256 hash has 32 bytes", e);
    }
  }

  private boolean equalsInConstantTime(AsciiString signature) {
    byte[] given = signature.array();
    int offset = signature.arrayOffset();
    long difference = 0;
    for (int i = 0; i < 2 * HASH_BYTES; i += Long.BYTES) {
      difference |= (long) WORDS.get(text, i) ^ (long) WORDS.get(given, offset + i);
    }
    return difference == 0;
  }

  private void append(AsciiString part) {
    makeRoom(part.length());
    System.arraycopy(part.array(), part.arrayOffset(), text, length, part.length());
    length += part.length();
  }

  private void appendHex(byte[] bytes) {
    makeRoom(2 * HASH_BYTES);
    byte[] out = text;
    int at = length;
    for (int i = 0; i < HASH_BYTES; i++) {
      PAIRS.set(out, at + 2 * i, HEX_PAIRS[bytes[i] & 0xff]);
    }
    length = at + 2 * HASH_BYTES;
  }

  private static short[] hexPairs() {
    short[] pairs = new short[256];
    for (int i = 0; i < pairs.length; i++) {
      pairs[i] = (short) (Character.forDigit(i >> 4, 16) << 8 | Character.forDigit(i & 15, 16));
    }
    return pairs;
  }

  private void makeRoom(int bytes) {
    if (length + bytes > text.length) {
      if (length + bytes > MAX_TEXT) { // Only a list that repeats a long header gets this far.
        throw Authorization.incomplete("SignedHeaders names too much.");
      }
      text = Arrays.copyOf(text, length + bytes + 256);
    }
  }
}
