package dev.flywheel.proxy.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * A shard iterator is opaque, so it does not prove which table it reads. A key that is limited to
 * tables gets its iterators sealed, and may use no others.
 */
final class IteratorSeals {
  private static final String PREFIX = "flywheel|";
  private static final int SEAL_LENGTH = 64;

  // Not the access key's secret: its holder could then seal any iterator.
  private final byte[] secret = new byte[32];

  IteratorSeals() {
    new SecureRandom().nextBytes(secret);
  }

  /** The reply with the iterator in this field sealed. */
  Reply seal(Reply reply, String field) {
    ObjectNode json = reply.isOk() ? reply.json() : null;
    if (json == null || !json.path(field).isTextual()) {
      return reply;
    }
    String iterator = json.path(field).textValue();
    return Reply.ok(json.put(field, PREFIX + sealOf(iterator) + iterator));
  }

  /**
   * The iterator inside, or null if this is not a sealed one.
   *
   * @throws DynamoException if the seal is not ours, as after a restart: clients then get a new one
   */
  @Nullable String open(String sealed) {
    int start = PREFIX.length() + SEAL_LENGTH;
    if (!sealed.startsWith(PREFIX) || sealed.length() < start) {
      return null;
    }
    String iterator = sealed.substring(start);
    byte[] seal = sealed.substring(PREFIX.length(), start).getBytes(UTF_8);
    if (!MessageDigest.isEqual(seal, sealOf(iterator).getBytes(UTF_8))) {
      throw new DynamoException(
          ErrorType.EXPIRED_ITERATOR, "This proxy did not issue the iterator to this access key");
    }
    return iterator;
  }

  private String sealOf(String iterator) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(secret, mac.getAlgorithm()));
      return HexFormat.of().formatHex(mac.doFinal(iterator.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new AssertionError("Every Java platform has HmacSHA256", e);
    }
  }
}
