package dev.flywheel.benchmarks.peers;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.report.TextTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The result of one measure. Its plot shows the headline quantity. */
record Finding(String title, Quantity headline, List<Row> rows, List<Ratio> ratios) {
  /**
   * Under load, a server that is busy for less of the time than this was waiting for the client.
   */
  private static final double SATURATED_PERCENT = 90;

  /** Runs two contenders, and holds the first one's rate to a multiple of the second's. */
  static Finding ofDuel(
      Rig rig, String title, Contender first, Contender second, String ratio, double target)
      throws IOException {
    List<Row> rows = Contender.interleave(rig, List.of(first, second));
    return new Finding(
        title + ", " + Generator.CONNECTIONS + " connections",
        Quantity.RATE,
        rows,
        List.of(
            Ratio.atLeast(ratio, rows.get(0).over(rows.get(1), Quantity.RATE), target),
            Ratio.perCpuSecond(ratio, rows.get(0), rows.get(1))));
  }

  List<String> notes() {
    List<String> notes = new ArrayList<>();
    for (Row row : rows) {
      if (row.has(Quantity.SERVER_BUSY) && row.median(Quantity.SERVER_BUSY) < SATURATED_PERCENT) {
        notes.add(
            "The client was the limit for "
                + row.name()
                + ", unless another program took its core: compare CPU per request.");
      }
      if (!row.warm()) {
        notes.add("A JVM was still compiling for " + row.name() + ": allow a longer --warm-up.");
      }
    }
    return notes;
  }

  String toText() {
    TextTable figures = new TextTable();
    figures.row("", quantities().map(Quantity::heading).toList());
    for (Row row : rows) {
      figures.row(
          row.name(), quantities().map(q -> row.has(q) ? q.format(row.median(q)) : "").toList());
    }
    TextTable verdicts = new TextTable();
    for (Ratio ratio : ratios) {
      String value = String.format(Locale.ROOT, "%.2f x", ratio.value());
      verdicts.row(
          ratio.name(),
          ratio.target().isEmpty()
              ? List.of(value)
              : List.of(value, "target " + ratio.target(), ratio.met() ? "met" : "MISSED"));
    }
    StringBuilder text = new StringBuilder(title + "\n" + figures + "\n" + verdicts);
    notes().forEach(note -> text.append("  ").append(note).append('\n'));
    return text.toString();
  }

  ObjectNode toJson() {
    ObjectNode json = Json.object().put("title", title);
    for (Row row : rows) {
      ObjectNode figures = json.withArrayProperty("rows").addObject().put("name", row.name());
      for (Quantity quantity : quantities().filter(row::has).toList()) {
        ArrayNode rounds =
            figures
                .putObject(quantity.name().toLowerCase(Locale.ROOT))
                .put("unit", quantity.heading())
                .put("median", row.median(quantity))
                .putArray("rounds");
        Arrays.stream(row.values(quantity)).forEach(rounds::add);
      }
    }
    for (Ratio ratio : ratios) {
      ObjectNode entry = json.withArrayProperty("ratios").addObject();
      entry.put("name", ratio.name()).put("value", ratio.value());
      if (!ratio.target().isEmpty()) {
        entry.put("target", ratio.target()).put("met", ratio.met());
      }
    }
    notes().forEach(json.putArray("notes")::add);
    return json;
  }

  private Stream<Quantity> quantities() {
    return Stream.of(Quantity.values()).filter(q -> rows.stream().anyMatch(row -> row.has(q)));
  }
}
