package dev.flywheel.app.server;

import java.time.Duration;
import picocli.CommandLine.Option;

/** What a server logs, and how. */
final class LogOptions {
  enum Severity {
    INFO,
    WARNING,
    ERROR
  }

  enum Format {
    TEXT,
    JSON
  }

  @Option(
      names = "--log-level",
      paramLabel = "info|warning|error",
      defaultValue = "info",
      description = "The least severe events that are logged.")
  Severity level = Severity.INFO;

  @Option(
      names = "--log-format",
      paramLabel = "text|json",
      defaultValue = "text",
      description = "Lines to read, or one JSON object for each.")
  Format format = Format.TEXT;

  @Option(
      names = "--slow-log",
      paramLabel = "TIME",
      defaultValue = "1s",
      description = "Log the requests that take longer, without keys or items; 0 for none.")
  Duration slow = Duration.ZERO;
}
