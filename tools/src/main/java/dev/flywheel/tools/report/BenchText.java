package dev.flywheel.tools.report;

import static java.util.Locale.ROOT;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A bench's JSON as tables for the terminal. */
public final class BenchText {
  private static final List<String> ROUTES = List.of("proxy", "direct");
  private static final List<String> PERCENTILES = List.of("p50", "p90", "p99", "p99.9", "max");

  private BenchText() {}

  public static String of(JsonNode report) {
    StringBuilder text =
        new StringBuilder(report.path("workload").asText())
            .append('\n')
            .append(method(report))
            .append('\n');
    for (JsonNode setup : report.path("setups")) {
      text.append('\n').append(setup.path("title").asText()).append("\n\n");
      text.append(latencies(setup)).append('\n').append(totals(setup));
    }
    return text.toString();
  }

  /** A latency in the unit that suits it. */
  public static String time(double micros) {
    return micros < 1000
        ? String.format(ROOT, "%.0f µs", micros)
        : String.format(ROOT, "%,.2f ms", micros / 1000);
  }

  private static String method(JsonNode report) {
    return String.format(
        ROOT,
        "%,d items of %,d bytes; %,d requests a second for %d s; %s, %d connections; %s",
        report.path("items").asLong(),
        report.path("itemBytes").asLong(),
        report.path("rate").asLong(),
        report.path("seconds").asLong(),
        report.path("client").asText(),
        report.path("connections").asLong(),
        report.path("machine").asText());
  }

  private static TextTable latencies(JsonNode setup) {
    TextTable table = new TextTable();
    table.row("", Stream.concat(Stream.of("requests"), PERCENTILES.stream()).toList());
    for (String series : List.of("hits", "misses", "reads", "writes")) {
      for (String route : ROUTES) {
        JsonNode latency = setup.path(route).path("latencyMicros").path(series);
        if (!latency.isMissingNode()) {
          Stream<String> times =
              PERCENTILES.stream().map(name -> time(latency.path(name).asDouble()));
          table.row(
              series + ", " + route,
              Stream.concat(Stream.of(whole(latency.path("count"))), times).toList());
        }
      }
    }
    return table;
  }

  private static TextTable totals(JsonNode setup) {
    TextTable table = new TextTable();
    table.row("", ROUTES);
    table.row("requests a second, paced", both(setup, route -> whole(route.path("perSecond"))));
    table.row(
        "requests a second, unpaced", both(setup, route -> whole(route.path("unpacedPerSecond"))));
    table.row("read units", both(setup, route -> whole(route.path("readUnits"))));
    if (setup.has("readUnitsSaved")) {
      table.row("read units saved, net", List.of(percent(setup.path("readUnitsSaved").asDouble())));
    }
    table.row("hit rate", List.of(percent(setup.at("/proxy/hitRate").asDouble())));
    JsonNode hitRates = setup.at("/proxy/hitRates");
    if (hitRates.size() > 1) {
      hitRates.forEachEntry(
          (kind, rate) -> table.row("  " + kind, List.of(percent(rate.asDouble()))));
    }
    errors(table, setup, "errors", "paced");
    errors(table, setup, "unpacedErrors", "unpaced");
    return table;
  }

  private static void errors(TextTable table, JsonNode setup, String field, String phase) {
    ROUTES.stream()
        .flatMap(
            route -> setup.path(route).path(field).propertyStream().map(error -> error.getKey()))
        .distinct()
        .forEach(
            cause ->
                table.row(
                    "errors, " + phase + ": " + cause,
                    both(setup, route -> whole(route.path(field).path(cause)))));
  }

  private static List<String> both(JsonNode setup, Function<JsonNode, String> cell) {
    return ROUTES.stream().map(setup::path).map(cell).toList();
  }

  private static String whole(JsonNode number) {
    return String.format(ROOT, "%,.0f", number.asDouble());
  }

  static String percent(double fraction) {
    return String.format(ROOT, "%.1f%%", 100 * fraction);
  }
}
