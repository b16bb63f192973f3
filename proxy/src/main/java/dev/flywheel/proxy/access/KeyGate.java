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
  private final Map<String, Backend> backends = new HashMap<>();
  private final @Nullable String region;

  /** If a region is given, requests signed for another are refused. */
  public KeyGate(Backend backend, Collection<AccessKey> keys, @Nullable String region) {
    this.region = region;
    for (AccessKey key : keys) {
      this.keys.put(key.id(), key);
      backends.put(key.id(), key.isRestricted() ? new Restricted(backend, key) : backend);
    }
  }

  @Override
  public Guard guard() {
    SignatureVerifier verifier = new SignatureVerifier(keys, region, InstantSource.system());
    return (head, body) -> {
      AccessKey key = verifier.verify(head, body);
      return Objects.requireNonNull(backends.get(key.id()));
    };
  }
}
