package dev.flywheel.cache;

import dev.flywheel.cache.entry.Entries;
import dev.flywheel.cache.entry.Lifetimes;
import dev.flywheel.cache.forward.Bypass;
import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.read.Audit;
import dev.flywheel.cache.read.Fills;
import dev.flywheel.cache.read.HotKeys;
import dev.flywheel.cache.read.QuickHits;
import dev.flywheel.cache.read.ReadThrough;
import dev.flywheel.cache.read.Reader;
import dev.flywheel.cache.read.Reads;
import dev.flywheel.cache.read.Shadow;
import dev.flywheel.cache.read.Suspects;
import dev.flywheel.cache.scope.Doubts;
import dev.flywheel.cache.scope.Scopes;
import dev.flywheel.cache.scope.Tokens;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.cache.stats.CacheStats;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.cache.write.BulkLoads;
import dev.flywheel.cache.write.Invalidator;
import dev.flywheel.cache.write.OutsideChanges;
import dev.flywheel.cache.write.WholeTableWrites;
import dev.flywheel.cache.write.WriteThrough;
import dev.flywheel.cache.write.Writes;
import dev.flywheel.cache.write.WritesUnderWay;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.table.TableListener;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * A backend that answers eventually consistent reads from memory, and passes all else to another.
 * Its owner calls {@link #maintain} every {@link #MAINTENANCE_PERIOD}.
 */
public final class CachingBackend implements Backend {
  public static final Duration MAINTENANCE_PERIOD = Duration.ofMillis(250);

  private static final System.Logger LOG = System.getLogger(CachingBackend.class.getName());

  /** One mark of doubt for this much of the budget keeps the marks to about 2% of it. */
  private static final int BYTES_PER_MARK = 4096;

  private final boolean shadow;
  private final Tables tables;
  private final Bypass bypass;
  private final QuickHits quickHits;
  private final Reads reads;
  private final Writes writes;
  private final WholeTableWrites wholeTableWrites;
  private final ChangeListener changes;
  private final CacheAdmin admin;
  private final FleetMember member;
  private final List<Runnable> chores;

  public CachingBackend(Backend backend, CacheSettings settings) {
    this(backend, settings, System::nanoTime);
  }

  /** With a clock in nanoseconds, as {@link System#nanoTime} is. */
  public CachingBackend(Backend backend, CacheSettings settings, LongSupplier clock) {
    shadow = settings.shadow();
    CacheStats stats = new CacheStats();
    Tokens tokens = new Tokens();
    int maxMarks = (int) Math.min(1 << 20, Math.max(64, settings.maxBytes() / BYTES_PER_MARK));
    Doubts doubts = new Doubts(clock, maxMarks);
    Scopes scopes = new Scopes(tokens, doubts);
    Entries entries = new Entries(settings.maxBytes(), tokens, stats, clock);
    Lifetimes lifetimes = new Lifetimes(scopes, doubts, settings.unsettledTtl());
    tables = new Tables(backend, settings, scopes, clock);
    bypass = new Bypass(backend, tables, stats);

    WritesUnderWay underWay = new WritesUnderWay(scopes, clock);
    Invalidator invalidator = new Invalidator(scopes, backend.indexesLag());
    WriteThrough writeThrough = new WriteThrough(entries, tokens, scopes, lifetimes, clock, shadow);
    BulkLoads bulkLoads = new BulkLoads(backend, scopes, clock);
    wholeTableWrites = new WholeTableWrites(bypass, tables, invalidator, underWay, bulkLoads);
    writes = new Writes(bypass, tables, invalidator, writeThrough, underWay, wholeTableWrites);
    changes = new OutsideChanges(tables, invalidator, writeThrough);

    Fills fills =
        new Fills(backend, tables, entries, tokens, lifetimes, stats, settings.deadline(), clock);
    Suspects suspects = new Suspects(tokens, underWay, clock);
    Audit audit = new Audit(backend, tables, entries, doubts, suspects, settings.audit(), clock);
    HotKeys hotKeys = new HotKeys(tables, clock);
    Reader reader =
        shadow
            ? new Shadow(bypass, entries, fills, suspects, hotKeys, clock)
            : new ReadThrough(backend, entries, fills, audit, hotKeys, stats, clock);
    reads = new Reads(tables, bypass, reader);
    quickHits = new QuickHits(tables, entries, audit, hotKeys, clock);

    admin = new CacheAdmin(settings, stats, tables, scopes, doubts, tokens, invalidator, hotKeys);
    member = new LocalMember(scopes, tables);
    chores =
        List.of(
            fills::expire,
            doubts::sweep,
            entries::sweep,
            tables::maintain,
            bulkLoads::poll,
            audit::arm,
            suspects::judge,
            hotKeys::advance);
  }

  @Override
  public CompletableFuture<Reply> handle(Request request) {
    Reply hit = shadow ? null : quickHits.answer(request);
    if (hit != null) {
      return CompletableFuture.completedFuture(hit);
    }
    return route(request).exceptionally(CachingBackend::internalError);
  }

  private CompletableFuture<Reply> route(Request request) {
    return switch (request.operation()) {
      case GET_ITEM, BATCH_GET_ITEM, QUERY, SCAN -> reads.handle(request);
      default ->
          switch (request.operation().effect()) {
            case WRITES_ITEMS, RUNS_STATEMENTS -> writes.handle(request);
            case ALTERS_TABLE, UNKNOWN -> wholeTableWrites.handle(request);
            case READS_ITEMS, READS_STREAM, DESCRIBES, ADMINISTERS ->
                bypass.forward(request, BypassReason.UNCACHEABLE_OPERATION);
          };
    };
  }

  /** Where to report the changes that do not pass through this cache. */
  public ChangeListener changes() {
    return changes;
  }

  /** Tells the listener which tables are in use, now and later. */
  public void listen(TableListener listener) {
    tables.listen(listener);
  }

  public CacheAdmin admin() {
    return admin;
  }

  public FleetMember member() {
    return member;
  }

  /** Does the housekeeping that no request waits for. Call it from one thread at a time. */
  public void maintain() {
    for (Runnable chore : chores) {
      try {
        chore.run();
      } catch (RuntimeException fault) {
        LOG.log(Level.ERROR, "Cache maintenance failed", fault);
      }
    }
  }

  private static Reply internalError(Throwable fault) {
    LOG.log(Level.ERROR, "The cache failed to handle a request", fault);
    return Reply.error(ErrorType.INTERNAL_SERVER_ERROR, "Internal server error");
  }
}
