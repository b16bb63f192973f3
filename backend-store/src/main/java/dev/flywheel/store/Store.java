package dev.flywheel.store;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.WrongRegionException;
import dev.flywheel.store.disk.Database;
import dev.flywheel.store.disk.DiskException;
import dev.flywheel.store.job.Background;
import dev.flywheel.store.job.FaultLog;
import dev.flywheel.store.job.Lag;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.table.TableOperations;
import dev.flywheel.store.transaction.RequestTokens;
import dev.flywheel.store.write.ItemWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The bundled store: DynamoDB's API on RocksDB, for one machine. Its indexes never lag. */
public final class Store implements Backend, AutoCloseable {

  /** The most bytes of requests that may await an answer. More are throttled. */
  private static final long MAX_PENDING_BYTES = 64L << 20;

  /** The bytes counted for a request besides its body. */
  private static final int REQUEST_OVERHEAD = 2048;

  /** Added to the pending bytes on closing, so that no more requests are admitted. */
  private static final long CLOSED = 1L << 60;

  private final StoreSettings settings;
  private final Ledger ledger;
  private final Features features;
  private final Dispatcher dispatcher;
  private final Housekeeper housekeeper;
  private final FaultLog faults = new FaultLog();
  private final Listeners listeners = new Listeners();
  private final AtomicLong pendingBytes = new AtomicLong();

  // More threads than cores, since a read may wait for the disk.
  private final ForkJoinPool workers =
      new ForkJoinPool(
          Runtime.getRuntime().availableProcessors() + 2, Store::newWorker, null, true);

  private Store(StoreSettings settings, FeatureSettings given, Ledger ledger) {
    this.settings = settings;
    this.ledger = ledger;
    CatalogEditor editor = new CatalogEditor(ledger, settings.clock());
    ItemWriter writer = new ItemWriter(ledger, settings.clock(), settings.itemCollectionLimit());
    StoreParts parts =
        new StoreParts(
            ledger,
            editor,
            writer,
            new TableOperations(editor, settings.enforceCapacity()),
            settings.clock(),
            listeners,
            new Background());
    RequestTokens tokens = new RequestTokens(ledger, settings.clock());
    this.features = new Features(parts, given, settings.dataDir());
    this.dispatcher = new Dispatcher(parts, tokens, features);
    this.housekeeper = new Housekeeper(parts, tokens, settings, features);
  }

  /** See {@link #open(StoreSettings, FeatureSettings)}. */
  public static Store open(StoreSettings settings) throws IOException {
    return open(settings, new FeatureSettings());
  }

  /**
   * Opens a data folder, which is created if it is missing or empty.
   *
   * @throws IOException with a one-line message, if the folder is locked, unwritable, not a store's
   *     or of an unknown format version, or if the seed is faulty
   */
  public static Store open(StoreSettings settings, FeatureSettings features) throws IOException {
    Database database =
        features.inMemory
            ? Database.inMemory(settings.memory())
            : Database.open(settings.dataDir(), settings.memory());
    Ledger ledger;
    try {
      ledger = new Ledger(database, features.region, settings.clock());
    } catch (WrongRegionException e) {
      database.close();
      throw new IOException("the data folder " + settings.dataDir() + " " + e.getMessage(), e);
    } catch (DiskException | UncheckedIOException | IllegalArgumentException e) {
      database.close();
      throw new IOException(
          "the data folder " + settings.dataDir() + " is damaged: its tables cannot be read", e);
    }
    Store store = new Store(settings, features, ledger);
    try {
      store.features.start();
    } catch (IOException | RuntimeException e) {
      store.close();
      throw e;
    }
    store.housekeeper.start();
    return store;
  }

  /** Drops all that the store holds, and loads its seed again. */
  public void reset() throws IOException {
    features.reset();
  }

  /** How far behind each replica, trigger and Kinesis destination is. */
  public List<Lag> lags() {
    return features.lags();
  }

  /**
   * Tells the listener of expired and replicated items, and of tables that change by themselves.
   */
  public void listen(ChangeListener listener) {
    listeners.add(listener);
  }

  /** By table and hash. It reads only memory, so an event loop may call it. */
  public List<PartitionStatus> partitions() {
    return ledger.latestCatalog().tables().values().stream()
        .flatMap(
            table ->
                table.definition().partitions().stream()
                    .map(range -> PartitionStatus.of(table, range)))
        .toList();
  }

  /** How many partitions have split since the store was opened. */
  public long splits() {
    return housekeeper.splits();
  }

  /** Whether the disk has failed a write. The store then takes none until it is opened again. */
  public boolean diskFailed() {
    return ledger.diskFailed();
  }

  @Override
  public CompletableFuture<Reply> handle(Request request) {
    long weight = request.body().length + (long) REQUEST_OVERHEAD;
    long pending =
        pendingBytes.getAndUpdate(bytes -> bytes < MAX_PENDING_BYTES ? bytes + weight : bytes);
    if (pending >= MAX_PENDING_BYTES) {
      return CompletableFuture.completedFuture(
          pending >= CLOSED
              ? Reply.error(ErrorType.SERVICE_UNAVAILABLE, "The store is closed").unsent()
              : Reply.error(ErrorType.THROTTLING, "The store has too many requests waiting"));
    }
    CompletableFuture<Reply> answer = new CompletableFuture<>();
    workers.execute(
        () -> {
          // Held until a read's reply has been handed on, since the cache copies it on this thread.
          try (MemoryBudget.Share room = request.memory().share(MemoryBudget.Purpose.WORK)) {
            serve(
                request,
                room,
                reply -> {
                  pendingBytes.addAndGet(-weight);
                  answer.complete(reply);
                });
          }
        });
    return answer;
  }

  /** Answers the requests under way, and releases the folder. */
  @Override
  public synchronized void close() {
    if (pendingBytes.get() >= CLOSED) {
      return;
    }
    pendingBytes.addAndGet(CLOSED);
    housekeeper.close();
    while (pendingBytes.get() > CLOSED) {
      LockSupport.parkNanos(1_000_000);
    }
    workers.shutdown();
    features.close();
    try {
      ledger.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are passed to the consumer.
  private void serve(Request request, MemoryBudget.Share room, Consumer<Reply> answer) {
    Meter meter = new Meter(settings.enforceCapacity(), settings.clock(), room);
    Reply reply = run(request, meter);
    String table = tableOf(meter);
    Reply labelled = reply.labelled(CacheOutcome.BYPASS, table);
    if (Dispatcher.onlyReads(request.operation()) || meter.onlyRead()) {
      answer.accept(labelled);
    } else {
      ledger
          .synced()
          .whenComplete(
              (done, failure) ->
                  answer.accept(
                      failure == null
                          ? labelled
                          : diskFailure().labelled(CacheOutcome.BYPASS, table)));
    }
  }

  private Reply run(Request request, Meter meter) {
    try {
      return Reply.ok(dispatcher.run(request, meter));
    } catch (DynamoException e) {
      return Reply.error(e);
    } catch (DiskException e) {
      faults.report("The store's disk failed", e);
      return diskFailure();
    } catch (RuntimeException | Error e) {
      faults.report(request.operation().wireName() + " failed", e);
      return Reply.error(ErrorType.INTERNAL_SERVER_ERROR, "Internal server error");
    }
  }

  private static Reply diskFailure() {
    return Reply.error(
        ErrorType.INTERNAL_SERVER_ERROR, "The store's disk failed a read or a write");
  }

  private static String tableOf(Meter meter) {
    return meter.tables().size() == 1 ? meter.tables().iterator().next() : Reply.NO_TABLE;
  }

  private static ForkJoinWorkerThread newWorker(ForkJoinPool pool) {
    ForkJoinWorkerThread worker = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
    worker.setName("flywheel-store-worker");
    return worker;
  }
}
