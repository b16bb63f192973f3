package dev.flywheel.app.server;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.logging.ConsoleHandler;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The command's log: one line for each event, on standard error. */
public final class Logs extends ConsoleHandler {
  private static final Logs HANDLER = new Logs();

  private @Nullable List<LogRecord> held;

  private Logs() {
    setFormatter(new OneLine());
  }

  public static void toStandardError() {
    LogManager.getLogManager().reset();
    Logger.getLogger("").addHandler(HANDLER);
  }

  static void configure(LogOptions options) {
    HANDLER.setLevel(
        switch (options.level) {
          case INFO -> Level.INFO;
          case WARNING -> Level.WARNING;
          case ERROR -> Level.SEVERE;
        });
    HANDLER.setFormatter(options.format == LogOptions.Format.JSON ? new JsonLine() : new OneLine());
  }

  /** A line for standard output, which collectors often mix with the log: as JSON if that is. */
  static String asLine(String text) {
    return HANDLER.getFormatter() instanceof JsonLine json
        ? json.format(new LogRecord(Level.INFO, text)).strip()
        : text;
  }

  /** Keeps lines back while a server starts, so that its banner, or its one error, comes first. */
  static void hold() {
    synchronized (HANDLER) {
      HANDLER.held = new ArrayList<>();
    }
  }

  static void release() {
    synchronized (HANDLER) {
      List<LogRecord> records = HANDLER.held;
      HANDLER.held = null;
      if (records != null) {
        records.forEach(HANDLER::publish);
      }
    }
  }

  @Override
  public synchronized void publish(LogRecord record) {
    boolean ours = String.valueOf(record.getLoggerName()).startsWith("dev.flywheel");
    if (!ours && record.getLevel().intValue() < Level.WARNING.intValue()) {
      return;
    }
    if (held != null) {
      held.add(record);
    } else {
      super.publish(record);
    }
  }

  private static final class OneLine extends Formatter {
    @Override
    public String format(LogRecord record) {
      StringWriter line = new StringWriter();
      PrintWriter out = new PrintWriter(line);
      // No text in a message, whoever chose it, can pass for a line of its own.
      String message = String.valueOf(formatMessage(record)).replaceAll("\\p{Cntrl}", " ");
      out.println(
          record.getInstant().truncatedTo(ChronoUnit.MILLIS)
              + " "
              + record.getLevel()
              + " "
              + message);
      if (record.getThrown() != null) {
        record.getThrown().printStackTrace(out);
      }
      return line.toString();
    }
  }

  private static final class JsonLine extends Formatter {
    @Override
    public String format(LogRecord record) {
      String level = record.getLevel().equals(Level.SEVERE) ? "error" : record.getLevel().getName();
      ObjectNode line =
          Json.object()
              .put("time", record.getInstant().truncatedTo(ChronoUnit.MILLIS).toString())
              .put("level", level.toLowerCase(Locale.ROOT))
              .put("message", formatMessage(record));
      if (record.getThrown() != null) {
        StringWriter trace = new StringWriter();
        record.getThrown().printStackTrace(new PrintWriter(trace));
        line.put("exception", trace.toString());
      }
      return line + System.lineSeparator();
    }
  }
}
