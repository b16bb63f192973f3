package dev.flywheel.proxy.access;

import dev.flywheel.protocol.Backend;
import dev.flywheel.proxy.http.Gate;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Admits requests that one of the access keys has signed, with that key's rights. */
public final class KeyGate implements Gate {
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
    return (head, body) -> {
      AccessKey key = verifier.verify(head, body);
      return key.isRestricted() ? Objects.requireNonNull(restricted.get(key.id())) : backend;
    };
  }
}
