package dev.flywheel.store;

import dev.flywheel.protocol.ChangeListener;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.index.Backfill;
import dev.flywheel.store.stream.StreamTrimmer;
import dev.flywheel.store.transaction.RequestTokens;
import dev.flywheel.store.write.ExpirySweeper;
import dev.flywheel.store.write.ItemWriter;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.locks.LockSupport;

/**
 * The store's one background thread: backfills, expiry, splits and trimming. It works in short
 * steps, so that no job starves another, and judges what is due by the store's clock.
 */
final class Housekeeper implements AutoCloseable {

  private static final long IDLE_NANOS = Duration.ofMillis(100).toNanos();
  private static final long SAMPLE_MILLIS = 1000;
  private static final long TRIM_MILLIS = 60_000;

  private final Ledger ledger;
  private final CatalogEditor editor;
  private final RequestTokens tokens;
  private final InstantSource clock;
  private final Backfill backfill;
  private final ExpirySweeper sweeper;
  private final Splitter splitter;
  private final Thread thread = new Thread(this::run, "flywheel-store-housekeeper");
  private volatile boolean closed;
  private long sampledAt;
  private long trimmedAt;
  private final FaultLog faults = new FaultLog();

  Housekeeper(
      Ledger ledger,
      CatalogEditor editor,
      ItemWriter writer,
      RequestTokens tokens,
      StoreSettings settings,
      ChangeListener listener) {
    this.ledger = ledger;
    this.editor = editor;
    this.tokens = tokens;
    this.clock = settings.clock();
    this.backfill = new Backfill(ledger, editor, listener);
    this.sweeper = new ExpirySweeper(ledger, writer, clock, listener);
    this.splitter = new Splitter(ledger, editor, settings);
    this.sampledAt = clock.millis();
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  long splits() {
    return splitter.splits();
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
    while (thread.isAlive()) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  private void run() {
    while (!closed) {
      boolean busy = false;
      try {
        busy = step();
      } catch (RuntimeException | OutOfMemoryError e) {
        faults.report("The store's background work failed", e);
      }
      if (!busy && !closed) {
        LockSupport.parkNanos(IDLE_NANOS);
      }
    }
  }

  private boolean step() {
    long now = clock.millis();
    if (Math.abs(now - sampledAt) >= SAMPLE_MILLIS) {
      long period = Math.abs(now - sampledAt);
      sampledAt = now;
      splitter.review(now, period);
      ledger.synced().join();
    }
    if (Math.abs(now - trimmedAt) >= TRIM_MILLIS) {
      trimmedAt = now;
      StreamTrimmer.trim(ledger, editor, now);
      tokens.forgetExpired();
      ledger.synced().join();
    }
    boolean filling = backfill.step();
    return sweeper.step() || filling;
  }
}
