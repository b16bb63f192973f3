package dev.flywheel.proxy.admin;

import static dev.flywheel.proxy.metrics.Exposition.label;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.CacheAdmin;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.cache.stats.TableStats;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.proxy.metrics.ErrorKind;
import dev.flywheel.proxy.metrics.Latencies;
import dev.flywheel.proxy.metrics.Metrics;
import dev.flywheel.proxy.metrics.Protocol;
import dev.flywheel.proxy.metrics.RequestKind;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server's counts at one moment. Two of them give rates.
 *
 * @param tables keyed by identity, so that a table which leaves and returns starts from zero
 * @param readsWhileOff those that a bypass or the settings sent past the cache
 */
record Sample(
    long nanos,
    Map<Protocol, Map<RequestKind, Latencies>> requests,
    Map<ErrorKind, Long> errors,
    Map<TableStats, Lookups> tables,
    long readsWhileOff) {

  /** What the cache did for one table, or for all. */
  record Lookups(long hits, long misses, double readUnitsSaved) {
    static final Lookups NONE = new Lookups(0, 0, 0);

    static Lookups of(TableStats stats) {
      return new Lookups(stats.hits.total(), stats.misses.total(), stats.readUnitsSaved());
    }

    Lookups plus(Lookups other, int sign) {
      return new Lookups(
          hits + sign * other.hits,
          misses + sign * other.misses,
          readUnitsSaved + sign * other.readUnitsSaved);
    }

    @Nullable Double hitRate() {
      return hits + misses == 0 ? null : (double) hits / (hits + misses);
    }

    ObjectNode perSecond(double seconds) {
      return Json.object()
          .put("hitRate", hitRate())
          .put("lookupsPerSecond", (hits + misses) / seconds)
          .put("readUnitsSavedPerSecond", readUnitsSaved / seconds);
    }
  }

  static Sample of(Metrics metrics) {
    Map<ErrorKind, Long> errors = new EnumMap<>(ErrorKind.class);
    for (ErrorKind kind : ErrorKind.values()) {
      errors.put(kind, metrics.requests().errors(kind));
    }
    Map<Protocol, Map<RequestKind, Latencies>> requests = new EnumMap<>(Protocol.class);
    for (Protocol protocol : Protocol.values()) {
      requests.put(protocol, metrics.requests().latencies(protocol));
    }
    Map<TableStats, Lookups> tables = new HashMap<>();
    CacheAdmin cache = metrics.cache();
    if (cache != null) {
      cache.tables().values().forEach(stats -> tables.put(stats, Lookups.of(stats)));
    }
    return new Sample(
        System.nanoTime(),
        requests,
        errors,
        tables,
        cache == null ? 0 : cache.stats().bypasses.get(BypassReason.OFF));
  }

  /** The whole server's rates and latencies between an earlier sample and this one. */
  ObjectNode since(Sample earlier) {
    double seconds = secondsSince(earlier);
    Lookups all =
        tables.keySet().stream()
            .map(table -> lookupsSince(earlier, table))
            .reduce(Lookups.NONE, (sum, table) -> sum.plus(table, 1));
    long whileOff = readsWhileOff - earlier.readsWhileOff;
    ObjectNode json =
        all.perSecond(seconds)
            .put("bypassedReadsPerSecond", whileOff / seconds)
            .put("hitRateWithBypassed", all.plus(new Lookups(0, whileOff, 0), 1).hitRate());
    ObjectNode byKind = json.putObject("requests");
    for (RequestKind kind : RequestKind.values()) {
      byKind.set(label(kind), rate(latencies(kind).since(earlier.latencies(kind)), seconds));
    }
    ObjectNode failed = json.putObject("errorsPerSecond");
    errors.forEach(
        (kind, count) ->
            failed.put(label(kind), (count - earlier.errors.getOrDefault(kind, 0L)) / seconds));
    return json;
  }

  /** The same for one table. */
  ObjectNode since(Sample earlier, TableStats table) {
    return lookupsSince(earlier, table).perSecond(secondsSince(earlier));
  }

  /** The rate of one protocol's requests, and that of its hits. */
  ObjectNode since(Sample earlier, Protocol protocol) {
    double seconds = secondsSince(earlier);
    long all =
        Stream.of(RequestKind.values())
            .mapToLong(
                kind -> latencies(protocol, kind).since(earlier.latencies(protocol, kind)).count())
            .sum();
    Latencies hits =
        latencies(protocol, RequestKind.HIT).since(earlier.latencies(protocol, RequestKind.HIT));
    return Json.object().put("perSecond", (double) all / seconds).set("hit", rate(hits, seconds));
  }

  Latencies latencies(RequestKind kind) {
    return latencies(Protocol.HTTP, kind).plus(latencies(Protocol.DAX, kind));
  }

  private Latencies latencies(Protocol protocol, RequestKind kind) {
    return requests.getOrDefault(protocol, Map.of()).getOrDefault(kind, Latencies.NONE);
  }

  private static ObjectNode rate(Latencies latencies, double seconds) {
    ObjectNode json = Json.object().put("perSecond", (double) latencies.count() / seconds);
    return latencies.count() == 0
        ? json
        : json.put("p50Seconds", latencies.quantile(0.5))
            .put("p99Seconds", latencies.quantile(0.99));
  }

  private Lookups lookupsSince(Sample earlier, TableStats table) {
    Lookups now = tables.get(table);
    return now == null
        ? Lookups.NONE
        : now.plus(earlier.tables.getOrDefault(table, Lookups.NONE), -1);
  }

  private double secondsSince(Sample earlier) {
    return Math.max(1, nanos - earlier.nanos) / 1e9;
  }
}
