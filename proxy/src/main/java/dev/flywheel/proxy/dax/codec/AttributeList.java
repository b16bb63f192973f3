package dev.flywheel.proxy.dax.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/**
 * The names of an item's attributes outside its key. An item travels as a list's id and its values.
 * The id follows from the names, so it means the same on every proxy and after every restart.
 */
public record AttributeList(long id, List<String> names) {
  /** Clients know this one without asking. */
  public static final AttributeList EMPTY = new AttributeList(1, List.of());

  /** JavaScript's integers are exact up to 53 bits. The highest is set, which avoids the 1. */
  private static final int HASH_BITS = 52;

  public static AttributeList of(List<String> names) {
    if (names.isEmpty()) {
      return EMPTY;
    }
    MessageDigest sha256;
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every Java platform has SHA-256", e);
    }
    for (String name : names) {
      sha256.update(name.getBytes(UTF_8));
      sha256.update((byte) 0xff); // It occurs in no name.
    }
    long hash = ByteBuffer.wrap(sha256.digest()).getLong() >>> (Long.SIZE - HASH_BITS);
    return new AttributeList(hash | (1L << HASH_BITS), List.copyOf(names));
  }
}
