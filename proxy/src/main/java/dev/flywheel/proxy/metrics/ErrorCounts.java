package dev.flywheel.proxy.metrics;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Counts errors by name. An upstream chooses the names, so there is room for only so many. */
final class ErrorCounts {
  static final int MAX_FOREIGN_NAMES = 32;

  /** Past this many series, new ones have no table. */
  private static final int MAX_SERIES = 2000;

  private static final String OTHER = "other";
  private static final Pattern NAME = Pattern.compile("[A-Za-z]{1,64}");
  private static final Set<String> KNOWN_NAMES =
      Arrays.stream(ErrorType.values()).map(ErrorType::wireName).collect(Collectors.toSet());

  private record Series(Operation operation, String table, String error, ErrorKind kind) {}

  private final Map<Series, LongAdder> counts = new ConcurrentHashMap<>();
  private final Map<ErrorKind, Long> totals = new ConcurrentHashMap<>();
  // Guarded by this.
  private final Set<String> foreignNames = new HashSet<>();

  void count(Operation operation, String table, Reply reply) {
    String name = reply.errorName();
    ErrorKind kind = ErrorKind.of(reply);
    String error = KNOWN_NAMES.contains(name) || admit(name) ? name : OTHER;
    Series series = new Series(operation, table, error, kind);
    if (counts.size() >= MAX_SERIES && !counts.containsKey(series)) {
      series = new Series(operation, Reply.NO_TABLE, error, kind);
    }
    counts.computeIfAbsent(series, unused -> new LongAdder()).increment();
    totals.merge(kind, 1L, Long::sum);
  }

  long total(ErrorKind kind) {
    return totals.getOrDefault(kind, 0L);
  }

  void forget(String table) {
    counts.keySet().removeIf(series -> series.table().equals(table));
  }

  void export(Exposition.Numbers out) {
    counts.forEach(
        (series, count) ->
            out.add(
                count.doubleValue(),
                "operation",
                series.operation().wireName(),
                "table",
                series.table(),
                "error",
                series.error(),
                "kind",
                Exposition.label(series.kind())));
  }

  private synchronized boolean admit(String name) {
    if (foreignNames.size() < MAX_FOREIGN_NAMES && NAME.matcher(name).matches()) {
      foreignNames.add(name);
    }
    return foreignNames.contains(name);
  }
}
