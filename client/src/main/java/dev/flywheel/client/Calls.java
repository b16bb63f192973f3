package dev.flywheel.client;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.utils.CompletableFutureUtils;

/** Acts on the end of a call to the SDK, whether the call throws or gives a future. */
final class Calls {
  private Calls() {}

  /**
   * Runs the action, with the call's failure if it has one, before the caller hears of the result.
   * It also runs if the caller cancels, which {@code whenComplete} would not.
   */
  static <T> CompletableFuture<T> andFinally(
      Supplier<CompletableFuture<T>> call, Consumer<@Nullable Throwable> action) {
    CompletableFuture<T> result;
    try {
      result = call.get();
    } catch (RuntimeException | Error failure) {
      action.accept(failure);
      throw failure;
    }
    CompletableFuture<T> acted = result.whenComplete((value, failure) -> action.accept(failure));
    return CompletableFutureUtils.forwardExceptionTo(acted.copy(), result);
  }

  static boolean isCausedBy(Throwable failure, Class<? extends Throwable> kind) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(kind::isInstance);
  }
}
