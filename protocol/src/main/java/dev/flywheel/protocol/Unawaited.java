package dev.flywheel.protocol;

import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;

/** For work that nobody waits for, whose exception would otherwise go unseen. */
public final class Unawaited {
  private static final System.Logger LOG = System.getLogger(Unawaited.class.getName());

  private Unawaited() {}

  public static void logFailureOf(CompletableFuture<?> work) {
    var unused =
        work.exceptionally(
            fault -> {
              LOG.log(Level.ERROR, "Background work failed", fault);
              return null;
            });
  }
}
