package dev.flywheel.proxy.upstream;

import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import org.jspecify.annotations.Nullable;

/** Tells DynamoDB's replies from those of whatever else a wrong URL leads to. */
final class ReplyCheck {
  private ReplyCheck() {}

  /** The reply to pass on, or null if it is not DynamoDB's. */
  static @Nullable Reply understood(Request request, Reply reply) {
    if (!reply.isOk()) {
      int status = reply.status();
      // Load balancers send these without JSON, and SDKs act on the status alone.
      boolean byStatus = status >= 500 || status == 413 || status == 429;
      return byStatus || !reply.errorName().isEmpty() ? reply : null;
    }
    if (reply.body().length > 0 && reply.body()[0] == '{') {
      return reply;
    }
    if (request.isReplyBodyOptional()) {
      return Reply.okWithoutBody();
    }
    Effect effect = request.operation().effect();
    // An empty reply to a read would pass for an absent item.
    if (reply.body().length > 0 || effect.onlyReads()) {
      return null;
    }
    // AWS sends no body for an operation without output, such as TagResource.
    return effect == Effect.ADMINISTERS || effect == Effect.UNKNOWN ? reply : Reply.okWithoutBody();
  }
}
