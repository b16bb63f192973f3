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
    var unused = on(List.of("TERM", "INT"), task);
  }

  /** Returns false if the process was started with SIGHUP ignored, which Java cannot undo. */
  static boolean onHangUp(Runnable task) {
    return on(List.of("HUP"), task);
  }

  /** The API is exported, but javac warns on any mention. */
  private static boolean on(List<String> names, Runnable task) {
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
      boolean heard = true;
      for (String name : names) {
        Object before =
            signal
                .getMethod("handle", signal, handler)
                .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
        heard &= !before.equals(handler.getField("SIG_IGN").get(null));
      }
      return heard;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Java lacks the module jdk.unsupported", e);
    }
  }
}
