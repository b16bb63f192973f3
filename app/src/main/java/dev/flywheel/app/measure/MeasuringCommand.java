package dev.flywheel.app.measure;

import dev.flywheel.app.config.UserError;
import java.io.IOException;
import java.util.concurrent.Callable;
import software.amazon.awssdk.core.exception.SdkClientException;

/** A command whose bad settings, missing credentials and failing endpoints get one line. */
abstract class MeasuringCommand implements Callable<Integer> {
  /** Whether all was well. */
  abstract boolean measure() throws IOException;

  @Override
  public Integer call() {
    try {
      return measure() ? 0 : 1;
    } catch (IOException | IllegalArgumentException | SdkClientException e) {
      throw new UserError(String.valueOf(e.getMessage()));
    }
  }
}
