package dev.flywheel.proxy.access;

import dev.flywheel.protocol.Backend;
import dev.flywheel.proxy.http.Gate;
import dev.flywheel.proxy.http.Head;
import dev.flywheel.proxy.signature.DaxSignature;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A gate whose access keys can be changed while it serves. Open connections follow at once. */
public final class ChangingGate implements Gates {
  private final Backend backend;
  private final @Nullable String region;
  private volatile Gates current;

  /** If a region is given, requests signed for another are refused. */
  public ChangingGate(Backend backend, Collection<AccessKey> keys, @Nullable String region) {
    this.backend = backend;
    this.region = region;
    current = keys.isEmpty() ? new LocalGate(backend, region) : new KeyGate(backend, keys, region);
  }

  /** Once it has had keys it always needs one: revoking the last must not let everyone in. */
  public synchronized void admit(Collection<AccessKey> keys) {
    if (current instanceof KeyGate keyed) {
      current = keyed.withKeys(keys);
    } else if (!keys.isEmpty()) {
      current = new KeyGate(backend, keys, region);
    }
  }

  public boolean needsKeys() {
    return current instanceof KeyGate;
  }

  @Override
  public boolean admitsWebPages() {
    return current.admitsWebPages();
  }

  @Override
  public Pass pass(@Nullable DaxSignature signature) {
    Gates madeBy = current;
    Pass pass = madeBy.pass(signature);
    return new Pass(
        pass.backend(),
        pass.readOnly(),
        pass.tenant(),
        () -> madeBy.equals(current) && pass.stands().getAsBoolean());
  }

  @Override
  public Guard guard() {
    return new Guard() {
      private Gate madeBy = current;
      private Guard guard = madeBy.guard();

      @Override
      public Backend admit(Head head, byte[] body) {
        Gate latest = current;
        if (!latest.equals(madeBy)) {
          madeBy = latest;
          guard = latest.guard();
        }
        return guard.admit(head, body);
      }
    };
  }
}
