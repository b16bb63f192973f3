package dev.flywheel.store.transaction;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.value.AttributeValue.S;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The {@code ClientRequestToken}s of the last ten minutes' transactions. Each is stored in its
 * transaction's batch, under the ten-minute period of its use, so that old ones go in one deletion.
 */
public final class RequestTokens {
  private static final long LIFETIME = Duration.ofMinutes(10).toMillis();
  private static final ObjectWriter CANONICAL =
      JsonMapper.builder().enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED).build().writer();

  private final Ledger ledger;
  private final InstantSource clock;
  private final Set<String> running = ConcurrentHashMap.newKeySet();

  public RequestTokens(Ledger ledger, InstantSource clock) {
    this.ledger = ledger;
    this.clock = clock;
  }

  /** A token, held by the one transaction that is using it. */
  final class Claim implements AutoCloseable {
    private final String token;
    private final byte[] digest;

    private Claim(String token, byte[] digest) {
      this.token = token;
      this.digest = digest;
    }

    /** Whether the transaction has been committed before. Throws if a different one has. */
    boolean isReplay() {
      long now = clock.millis();
      for (long period = now / LIFETIME; period >= now / LIFETIME - 1; period--) {
        byte[] row = ledger.latestRows().get(rowKey(period));
        if (row != null && now - ByteBuffer.wrap(row).getLong() < LIFETIME) {
          if (!Arrays.equals(row, Long.BYTES, row.length, digest, 0, digest.length)) {
            throw new DynamoException(
                ErrorType.IDEMPOTENT_PARAMETER_MISMATCH,
                "The request uses the same client token as a previous, but non-identical request.");
          }
          return true;
        }
      }
      return false;
    }

    void addTo(Batch batch) {
      long now = clock.millis();
      batch.put(
          rowKey(now / LIFETIME),
          ByteBuffer.allocate(Long.BYTES + digest.length).putLong(now).put(digest).array());
    }

    @Override
    public void close() {
      running.remove(token);
    }

    private byte[] rowKey(long period) {
      return Keyspace.TOKENS.ofStore().int64(period).value(new S(token)).bytes();
    }
  }

  Claim claim(String token, JsonNode actions) {
    Claim claim = new Claim(token, digestOf(actions));
    if (!running.add(token)) {
      throw new DynamoException(
          ErrorType.TRANSACTION_IN_PROGRESS,
          "The transaction with the given request token is already in progress.");
    }
    return claim;
  }

  /** Deletes the periods whose tokens have all expired. */
  public void forgetExpired() {
    long kept = Math.max(0, clock.millis() / LIFETIME - 1);
    KeyRange expired =
        new KeyRange(
            Keyspace.TOKENS.ofStore().bytes(), Keyspace.TOKENS.ofStore().int64(kept).bytes());
    if (ledger.latestRows().scan(expired, true, (key, value) -> false) != null) {
      Batch batch = new Batch();
      batch.delete(expired);
      ledger.write(batch);
    }
  }

  private static byte[] digestOf(JsonNode actions) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(CANONICAL.writeValueAsBytes(actions));
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
