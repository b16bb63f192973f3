package dev.flywheel.tools.load;

import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.tools.client.Call;
import java.io.IOException;
import java.util.function.DoubleSupplier;

/** One connection of a client under test. It makes one attempt at each call. Not thread-safe. */
public interface Driver extends AutoCloseable {
  /** The timed part of a call. */
  @FunctionalInterface
  interface Exchange {
    Answer send() throws IOException;
  }

  /**
   * What came back.
   *
   * @param error the error's name, or empty
   * @param readUnits to be asked once the clock has stopped, since it may parse the reply
   */
  record Answer(String error, CacheOutcome outcome, DoubleSupplier readUnits) {
    static Answer failure(String error) {
      return new Answer(error, CacheOutcome.BYPASS, () -> 0);
    }
  }

  Exchange prepare(Call call);

  @Override
  void close();
}
