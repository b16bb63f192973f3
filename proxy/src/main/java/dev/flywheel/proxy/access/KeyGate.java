package dev.flywheel.proxy.access;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.proxy.signature.Authorization;
import dev.flywheel.proxy.signature.DaxSignature;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Admits requests that one of the access keys has signed, with that key's rights. */
public final class KeyGate implements Gates {
  private final Map<String, AccessKey> keys = new HashMap<>();
  private final Map<String, Backend> restricted = new HashMap<>();
  private final SignatureVerifier.Proved proved = new SignatureVerifier.Proved();
  private final Backend backend;
  private final @Nullable String region;

  /** If a region is given, requests signed for another are refused. */
  public KeyGate(Backend backend, Collection<AccessKey> keys, @Nullable String region) {
    this(backend, keys, region, null);
  }

  private KeyGate(
      Backend backend,
      Collection<AccessKey> keys,
      @Nullable String region,
      @Nullable KeyGate last) {
    this.backend = backend;
    this.region = region;
    for (AccessKey key : keys) {
      this.keys.put(key.id(), key);
      if (key.isRestricted()) {
        Backend same =
            last != null && key.equals(last.keys.get(key.id()))
                ? last.restricted.get(key.id())
                : null;
        restricted.put(key.id(), same != null ? same : new Restricted(backend, key));
      }
    }
  }

  /** A gate for these keys, in which the unchanged ones keep the shard iterators issued to them. */
  KeyGate withKeys(Collection<AccessKey> next) {
    return new KeyGate(backend, next, region, this);
  }

  /** A page can do nothing without a key's secret. */
  @Override
  public boolean admitsWebPages() {
    return true;
  }

  @Override
  public Guard guard() {
    SignatureVerifier verifier =
        new SignatureVerifier(keys, region, InstantSource.system(), proved);
    return (head, body) -> backendOf(verifier.verify(head, body));
  }

  @Override
  public Pass pass(@Nullable DaxSignature signature) {
    if (signature == null) {
      throw new DynamoException(
          ErrorType.MISSING_AUTHENTICATION_TOKEN, "The connection is not authorized");
    }
    AccessKey key = keys.get(signature.keyId());
    if (key == null) {
      throw Authorization.unknownKey();
    }
    long lapsesAt = signature.verify(key.secret(), Instant.now()).toEpochMilli();
    if (region != null) {
      signature.requireRegion(region);
    }
    return new Pass(
        backendOf(key),
        key.readOnly(),
        key.tables() == null ? null : key.id(),
        () -> System.currentTimeMillis() < lapsesAt);
  }

  private Backend backendOf(AccessKey key) {
    return key.isRestricted() ? Objects.requireNonNull(restricted.get(key.id())) : backend;
  }
}
