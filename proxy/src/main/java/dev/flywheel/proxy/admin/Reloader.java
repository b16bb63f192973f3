package dev.flywheel.proxy.admin;

import java.util.List;

/** Reads the server's settings again. It is called on the admin worker. */
@FunctionalInterface
public interface Reloader {
  /**
   * The settings that differ from those in force, by name.
   *
   * @param needRestart those that stay as they were
   */
  record Changes(List<String> applied, List<String> needRestart) {}

  /**
   * Throws {@link IllegalArgumentException}, with a message for the user, having changed nothing.
   */
  Changes reload();
}
