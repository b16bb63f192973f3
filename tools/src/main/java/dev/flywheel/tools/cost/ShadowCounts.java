package dev.flywheel.tools.cost;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.util.List;

/** What a proxy in shadow mode says that it would have done for one table. */
record ShadowCounts(double hits, double misses, double unitsServed, double unitsSpent) {
  private static final int TIMEOUT_MILLIS = 30_000;

  /** Reads the proxy's metrics. */
  static ShadowCounts read(URI admin, String table) throws IOException {
    URLConnection connection = admin.resolve("/metrics").toURL().openConnection(Proxy.NO_PROXY);
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    List<String> series;
    try (InputStream in = connection.getInputStream()) {
      series =
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .filter(line -> line.contains("mode=\"shadow\""))
              .toList();
    } catch (IOException e) {
      throw new IOException("Cannot read the metrics at " + admin + ": " + e.getMessage(), e);
    }
    if (series.isEmpty()) {
      throw new IOException(admin + " is not the admin port of a proxy in shadow mode");
    }
    return new ShadowCounts(
        sum(series, "hits", table),
        sum(series, "misses", table),
        sum(series, "read_units_served", table),
        sum(series, "read_units_spent", table));
  }

  ShadowCounts since(ShadowCounts earlier) {
    return new ShadowCounts(
        hits - earlier.hits,
        misses - earlier.misses,
        unitsServed - earlier.unitsServed,
        unitsSpent - earlier.unitsSpent);
  }

  private static double sum(List<String> series, String counter, String table) {
    return series.stream()
        .filter(line -> line.startsWith("flywheel_cache_" + counter + "_total{"))
        .filter(line -> line.contains("table=\"" + table + "\""))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }
}
