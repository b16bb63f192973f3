package dev.flywheel.cache.schema;

import dev.flywheel.cache.budget.FillPolicy;
import dev.flywheel.cache.coherence.Term;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.range.RangeCache;
import dev.flywheel.cache.range.RangeCaches;
import dev.flywheel.cache.settings.IndexSettings;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.table.TableSchema;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A table or one of its indexes, as queries and scans read it. */
public final class CachedSource {
  private static final long DENIED_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final PageSource source;
  private final StaleWindow staleWindow;
  private final Scope scope;
  private final Scope scans;
  private final RangeCache ranges;
  private final FillPolicy queryPolicy = new FillPolicy();
  private final FillPolicy scanPolicy = new FillPolicy();
  private volatile IndexSettings settings;
  private volatile @Nullable Long wholeRowsDeniedAt;

  CachedSource(
      TableSchema table,
      Scope tableScope,
      TableSchema.@Nullable Index index,
      IndexSettings settings,
      StaleWindow staleWindow,
      RangeCaches caches) {
    this.settings = settings;
    this.staleWindow = staleWindow;
    source = new PageSource(table.key(), index);
    scope = index != null && index.global() ? tableScope.index(index.name()) : tableScope;
    scans = scope.scans();
    ranges = caches.create(table, tableScope, source, scope, this::term);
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

  public Term term() {
    return Term.of(isActive() ? settings.queryTtl() : Duration.ZERO, staleWindow.keptNanos());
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

  public FillPolicy queryPolicy() {
    return queryPolicy;
  }

  public FillPolicy scanPolicy() {
    return scanPolicy;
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
