package dev.flywheel.proxy.dax;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.proxy.signature.DaxSignature;
import org.jspecify.annotations.Nullable;

/** What one connection's client has proved. It is used by one thread at a time. */
final class ConnectionAccess {
  private final DaxGate gate;
  private @Nullable DaxSignature signature;
  private DaxGate.@Nullable Pass pass;

  ConnectionAccess(DaxGate gate) {
    this.gate = gate;
  }

  /** Replaces what was proved before. It gets no reply, so a fault shows at the next call. */
  void offer(DaxSignature next) {
    signature = next;
    pass = null;
  }

  /** Throws {@link DynamoException} if the connection may do nothing now. */
  DaxGate.Pass pass() {
    DaxGate.Pass held = pass;
    if (held != null && held.stands().getAsBoolean()) {
      return held;
    }
    try {
      pass = gate.pass(signature);
      return pass;
    } catch (DynamoException refused) {
      // Its client may have a newer key by now, and this error makes it sign again.
      throw held == null
          ? refused
          : new DynamoException(
              ErrorType.EXPIRED_TOKEN, "The connection's authorization has lapsed");
    }
  }
}
