package dev.flywheel.app.server;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/**
 * Hears signals. For SIGTERM and SIGINT a shutdown hook would not do: it cannot change the exit
 * status to 0 without skipping the other hooks, and it races with the one that closes the log.
 */
public final class Signals {
  private Signals() {}

  /** Runs the task in place of exiting. */
  public static void onStop(Runnable task) {
    on(List.of("TERM", "INT"), task);
  }

  static void onHangUp(Runnable task) {
    on(List.of("HUP"), task);
  }

  /** The API is exported, but javac warns on any mention. */
  private static void on(List<String> names, Runnable task) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(task);
      Object proxy =
          MethodHandleProxies.asInterfaceInstance(
              handler, MethodHandles.dropArguments(run, 0, signal));
      for (String name : names) {
        signal
            .getMethod("handle", signal, handler)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Java lacks the module jdk.unsupported", e);
    }
  }
}
