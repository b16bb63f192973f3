package dev.flywheel.app.config;

import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * One reading of a command line, the environment and the file.
 *
 * @param options each option's value, by its name
 * @param origins where those came from that no flag set, such as a line of the file
 * @param given the names of those that the user set, in any way
 */
public record Reading(
    Object command, Map<String, Object> options, Map<String, String> origins, Set<String> given) {
  /** A command that reads its settings again while it runs. */
  public interface Repeater {
    /** The supplier throws {@link UserError} if the settings have become malformed. */
    void readFrom(Reading first, Supplier<Reading> again);
  }

  public boolean isGiven(String option) {
    return given.contains(option);
  }

  /** The error, with the place where the option that it starts with was set. */
  public UserError locate(UserError error) {
    String message = String.valueOf(error.getMessage());
    String origin = origins.get(message.split(" ", 2)[0]);
    return origin == null ? error : new UserError(origin + ": " + message);
  }
}
