package dev.flywheel.app.server;

import static java.util.Objects.requireNonNull;

import dev.flywheel.app.config.ConfigFile;
import dev.flywheel.app.config.Setting;
import dev.flywheel.app.config.Units;
import dev.flywheel.cache.CacheAdmin;
import dev.flywheel.cache.settings.AuditSettings;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.settings.IndexSettings;
import dev.flywheel.cache.settings.TableSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The cache's options, and each table's departures from them. */
final class CacheOptions {
  private static final System.Logger LOG = System.getLogger(CacheOptions.class.getName());

  @Option(
      names = "--cache-size",
      paramLabel = "SIZE",
      converter = Units.Size.class,
      defaultValue = "256MB",
      description = "The heap that cached items and queries may fill; less if memory is short.")
  private long size;

  @Option(
      names = "--item-ttl",
      paramLabel = "TIME",
      defaultValue = "5m",
      description = "How long an item is cached; 0 for not at all.")
  Duration itemTtl = Duration.ZERO;

  @Option(
      names = "--query-ttl",
      paramLabel = "TIME",
      defaultValue = "5m",
      description =
          "How long the rows of a query, or the page of a scan, are cached; 0 for not at all.")
  Duration queryTtl = Duration.ZERO;

  @Option(
      names = "--unsettled-ttl",
      paramLabel = "TIME",
      defaultValue = "1s",
      description = "How long anything is cached while it is uncertain, as after a timeout.")
  Duration unsettledTtl = Duration.ZERO;

  @Option(
      names = "--stale-if-error",
      paramLabel = "TIME",
      defaultValue = "off",
      description = "How long past its expiry an answer is served while the upstream fails.")
  Duration staleIfError = Duration.ZERO;

  @Option(names = "--cache-scans", description = "Cache Scan too.")
  boolean cacheScans;

  @Option(
      names = "--shadow",
      description = "Answer from the backend, and only measure what the cache would have done.")
  boolean shadow;

  @Option(
      names = "--audit-interval",
      paramLabel = "TIME",
      defaultValue = "1s",
      description = "The least time between two re-reads of a hit.")
  Duration auditInterval = Duration.ZERO;

  @Option(
      names = "--audit-budget",
      paramLabel = "SHARE",
      converter = Units.Fraction.class,
      defaultValue = "1%",
      description = "The share of the read units saved that those may cost; 0 for no audit.")
  double auditBudget;

  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  private final Map<String, TableSettings> tables = new HashMap<>();

  /** The size, if a flag, a variable or the file sets it. */
  OptionalLong givenSize() {
    return requireNonNull(command).commandLine().getParseResult().hasMatchedOption("--cache-size")
        ? OptionalLong.of(size)
        : OptionalLong.empty();
  }

  long size() {
    return givenSize().orElse(Heap.defaultCacheIn(Runtime.getRuntime().maxMemory()));
  }

  void configure(ConfigFile file) {
    for (Setting table : file.section(ConfigFile.TABLES)) {
      checkName(table, "a table's");
      tables.put(table.name(), read(table));
    }
  }

  CacheSettings settings(Duration deadline) {
    if (size() < size) {
      LOG.log(
          System.Logger.Level.INFO,
          "Memory is short, so --cache-size is {0} MB instead of its default",
          size() / Heap.MEGABYTE);
    }
    AuditSettings audit = new AuditSettings(auditInterval, auditBudget);
    return new CacheSettings(
        size(), defaults(), Map.copyOf(tables), unsettledTtl, deadline, audit, shadow);
  }

  void reconfigure(CacheAdmin cache) {
    cache.reconfigure(defaults(), Map.copyOf(tables), unsettledTtl);
  }

  boolean tablesDifferFrom(CacheOptions other) {
    return !tables.equals(other.tables);
  }

  private TableSettings defaults() {
    return new TableSettings(itemTtl, queryTtl, cacheScans, staleIfError, Map.of());
  }

  private TableSettings read(Setting table) {
    if (!table.isSection()) {
      return table.as(Units::flag) ? defaults() : TableSettings.OFF;
    }
    Map<String, Setting> own =
        table.section(
            List.of("cache", "item-ttl", "query-ttl", "cache-scans", "stale-if-error", "indexes"));
    IndexSettings pages = readPages(own, new IndexSettings(queryTtl, cacheScans));
    Map<String, IndexSettings> indexes = new HashMap<>();
    Setting section = own.get("indexes");
    if (section != null) {
      section.section(null).forEach((name, index) -> indexes.put(name, readIndex(index, pages)));
    }
    TableSettings settings =
        new TableSettings(
            value(own, "item-ttl", Units::duration, itemTtl),
            pages.queryTtl(),
            pages.cacheScans(),
            value(own, "stale-if-error", Units::duration, staleIfError),
            Map.copyOf(indexes));
    return value(own, "cache", Units::flag, true) ? settings : TableSettings.OFF;
  }

  private static IndexSettings readIndex(Setting index, IndexSettings ofTable) {
    checkName(index, "an index's");
    if (!index.isSection()) {
      return index.as(Units::flag) ? ofTable : IndexSettings.OFF;
    }
    Map<String, Setting> own = index.section(List.of("cache", "query-ttl", "cache-scans"));
    IndexSettings settings = readPages(own, ofTable);
    return value(own, "cache", Units::flag, true) ? settings : IndexSettings.OFF;
  }

  private static IndexSettings readPages(Map<String, Setting> own, IndexSettings otherwise) {
    return new IndexSettings(
        value(own, "query-ttl", Units::duration, otherwise.queryTtl()),
        value(own, "cache-scans", Units::flag, otherwise.cacheScans()));
  }

  private static void checkName(Setting named, String whose) {
    if (!named.name().matches("[\\w.-]+")) {
      throw named.error("'" + named.name() + "' is not " + whose + " name");
    }
  }

  private static <T> T value(
      Map<String, Setting> settings, String name, Function<String, T> reader, T otherwise) {
    Setting setting = settings.get(name);
    return setting == null ? otherwise : setting.as(reader);
  }
}
