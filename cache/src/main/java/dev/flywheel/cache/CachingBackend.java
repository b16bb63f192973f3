package dev.flywheel.cache;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.shadow.Shadow;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.Footprint;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.table.TableListener;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * A backend that answers eventually consistent reads from memory, and passes all else to another.
 * Unless it is {@linkplain #maintainedOn given a thread}, its owner calls {@link #maintain} every
 * {@link #MAINTENANCE_PERIOD}.
 */
public final class CachingBackend implements Backend {
  public static final Duration MAINTENANCE_PERIOD = Duration.ofMillis(250);

  private static final System.Logger LOG = System.getLogger(CachingBackend.class.getName());

  private final CacheParts parts;
  private final CacheAdmin admin;
  private final Backend reads;
  private final Backend writes;

  public CachingBackend(Backend backend, CacheSettings settings) {
    this(backend, settings, System::nanoTime);
  }

  /**
   * For a simulation.
   *
   * @param clock in nanoseconds, as {@link System#nanoTime} is
   */
  public CachingBackend(Backend backend, CacheSettings settings, LongSupplier clock) {
    this(
        backend,
        settings,
        clock,
        nanos -> CompletableFuture.delayedExecutor(nanos, NANOSECONDS, Runnable::run));
  }

  private CachingBackend(
      Backend backend,
      CacheSettings settings,
      LongSupplier clock,
      LongFunction<Executor> afterNanos) {
    parts = new CacheParts(backend, settings, clock, afterNanos);
    admin = new CacheAdmin(settings, parts);
    Backend readPath = parts.reads::handle;
    Backend writePath = parts.writes::handle;
    Shadow shadow = new Shadow(parts.forwarder);
    reads = settings.shadow() ? request -> shadow.read(request, readPath) : readPath;
    writes = settings.shadow() ? request -> shadow.write(request, writePath) : writePath;
  }

  /** A cache that does all of its timed work on this thread, until that is shut down. */
  public static CachingBackend maintainedOn(
      ScheduledExecutorService thread, Backend backend, CacheSettings settings) {
    LongFunction<Executor> afterNanos =
        nanos ->
            task -> {
              var unused = thread.schedule(task, nanos, NANOSECONDS);
            };
    CachingBackend cache = new CachingBackend(backend, settings, System::nanoTime, afterNanos);
    long period = MAINTENANCE_PERIOD.toNanos();
    var unused = thread.scheduleWithFixedDelay(cache::maintain, period, period, NANOSECONDS);
    return cache;
  }

  @Override
  public CompletableFuture<Reply> handle(Request request) {
    CompletableFuture<Reply> reply = route(request);
    return reply.isDone() && !reply.isCompletedExceptionally()
        ? reply
        : reply.exceptionally(CachingBackend::internalError);
  }

  /** Where to report the changes that do not pass through this cache. */
  public ChangeListener changes() {
    return parts.changeListener;
  }

  /** Takes the test of whether a table's changes are all reported, by the table's name. */
  public void followedTables(Predicate<String> isFollowed) {
    parts
        .coherence
        .unheard()
        .useStreams(
            id -> {
              CachedTable table = parts.tables.findById(id);
              return table != null && isFollowed.test(table.name());
            });
  }

  /** Has these tables in use from now on, whenever they exist, though no request names them. */
  public void keepInUse(Set<String> tables) {
    parts.tables.keepInUse(tables);
  }

  /** Tells the listener which tables are in use, now and later. */
  public void listen(TableListener listener) {
    parts.tables.listen(listener);
  }

  /** Counts the heap that a front door keeps, as it changes, towards the cache's size. */
  public void leaveRoomFor(LongSupplier heapBytes) {
    parts.outsideBytes = heapBytes;
  }

  public CacheAdmin admin() {
    return admin;
  }

  public FleetMember member() {
    return parts.peerChanges;
  }

  /** Does the housekeeping that no request waits for. Call it from one thread at a time. */
  public void maintain() {
    for (Runnable chore : parts.chores) {
      try {
        chore.run();
      } catch (RuntimeException | Error fault) { // Thrown on, it would end the timer for good.
        LOG.log(Level.ERROR, "Cache maintenance failed", fault);
      }
    }
  }

  /** See {@link WritePath#wentAround}. */
  public void wentAround(Footprint written, boolean mayLandLater) {
    parts.writes.wentAround(written, mayLandLater);
  }

  private CompletableFuture<Reply> route(Request request) {
    return switch (request.operation()) {
      // These may be answered without being decoded.
      case GET_ITEM, BATCH_GET_ITEM, QUERY, SCAN -> reads.handle(request);
      default ->
          switch (request.footprint().effect()) {
            case WRITES_ITEMS -> writes.handle(request);
            case ALTERS_TABLE, UNKNOWN -> parts.tableWrites.handle(request);
            default -> parts.forwarder.uncached(request, BypassReason.UNCACHEABLE_OPERATION);
          };
    };
  }

  private static Reply internalError(Throwable fault) {
    LOG.log(Level.ERROR, "The cache failed to handle a request", fault);
    return Reply.error(ErrorType.INTERNAL_SERVER_ERROR, "Internal server error");
  }
}
