package dev.flywheel.cache.schema;

import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.range.RangeCache;
import dev.flywheel.cache.range.RangeCaches;
import dev.flywheel.cache.settings.IndexSettings;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.table.TableSchema;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A table or one of its indexes, as queries and scans read it. */
public final class CachedSource {
  private static final long DENIED_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final PageSource source;
  private final StaleIfError staleIfError;
  private final Scope scope;
  private final Scope scans;
  private final RangeCache ranges;

  private volatile IndexSettings settings;
  private volatile @Nullable Long wholeRowsDeniedAt;

  CachedSource(
      TableSchema table,
      Scope tableScope,
      TableSchema.@Nullable Index index,
      IndexSettings settings,
      StaleIfError staleIfError,
      RangeCaches caches) {
    this.settings = settings;
    this.staleIfError = staleIfError;
    source = new PageSource(table.key(), index);
    scope = index != null && index.global() ? tableScope.index(index.name()) : tableScope;
    scans = scope.scans();
    ranges = caches.create(table, tableScope, source, scope, this::longestLifetime);
  }

  public PageSource source() {
    return source;
  }

  public boolean isGlobalIndex() {
    return source.isGlobalIndex();
  }

  public IndexSettings settings() {
    return settings;
  }

  /** What the settings allow a page whose read starts at this time. */
  public Lifetime longestLifetime(long bornAt) {
    return Lifetime.of(
        bornAt, isActive() ? settings.queryTtl().toNanos() : 0, staleIfError.keptNanos());
  }

  /** A local index shares its table's scopes. */
  public Scope scope() {
    return scope;
  }

  /** The scope that every write to the table invalidates. */
  public Scope scans() {
    return scans;
  }

  public RangeCache ranges() {
    return ranges;
  }

  /** Whether IAM has lately refused whole rows to a query that it allowed with a projection. */
  public boolean deniesWholeRows(long now) {
    Long deniedAt = wholeRowsDeniedAt;
    return deniedAt != null && now - deniedAt < DENIED_NANOS;
  }

  public void denyWholeRows(long now) {
    wholeRowsDeniedAt = now;
  }

  /** Returns whether its lifetime is now shorter, if only that of its scans. */
  boolean reconfigure(IndexSettings next) {
    boolean shorter =
        next.queryTtl().compareTo(settings.queryTtl()) < 0
            || (settings.cacheScans() && !next.cacheScans());
    if (!next.queryTtl().isZero() && isActive()) {
      ranges.prepareToFill();
    }
    settings = next;
    return shorter;
  }

  boolean isActive() {
    return source.index() == null || source.index().active();
  }
}
