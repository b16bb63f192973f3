package dev.flywheel.cache.fill;

import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;

/** What a fill's failure means for the client that waits for it. */
public final class Unanswered {
  /**
   * Stands for a fill that came to nothing. It never reaches a client, who then asks for itself.
   */
  public static final Reply REPLY = Reply.error(ErrorType.VALIDATION, "The fill gave no answer");

  private static final System.Logger LOG = System.getLogger(Unanswered.class.getName());

  private Unanswered() {}

  /**
   * Backends fail with replies, so an exception is a bug. Its client still gets to ask for itself.
   */
  public static Reply after(Throwable bug) {
    LOG.log(System.Logger.Level.ERROR, "The cache failed to fill a read", bug);
    return REPLY;
  }

  /**
   * The error to go by, given a reply that did not answer. Only a backend that is down and a table
   * that is gone would have failed the client's own read too. Any other error may be about what we
   * changed, as when IAM forbids reading a whole item.
   */
  public static Reply failure(Reply reply) {
    return reply.isTransient() || reply.is(ErrorType.RESOURCE_NOT_FOUND) ? reply : REPLY;
  }
}
