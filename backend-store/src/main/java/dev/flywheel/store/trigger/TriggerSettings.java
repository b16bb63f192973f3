package dev.flywheel.store.trigger;

import java.net.URI;
import java.time.Duration;

/**
 * One trigger.
 *
 * @param window how long a batch that is not full waits for more records
 * @param retries how often a failed batch is sent again before it is discarded; negative for no
 *     limit
 * @param bisect whether a failed batch is halved, to find the record at fault
 * @param timeout how long the function may take
 */
public record TriggerSettings(
    String table,
    URI function,
    int batchSize,
    Duration window,
    int retries,
    boolean bisect,
    Duration timeout) {
  /** Lambda's defaults. */
  public static TriggerSettings of(String table, URI function) {
    return new TriggerSettings(
        table, function, 100, Duration.ZERO, -1, false, Duration.ofSeconds(30));
  }

  /** For the log. The rest of the URL may hold a secret. */
  String describe() {
    return "The trigger of "
        + table
        + " at "
        + function.getHost()
        + (function.getPort() < 0 ? "" : ":" + function.getPort());
  }
}
