package dev.flywheel.store;

import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.index.Backfill;
import dev.flywheel.store.job.FaultLog;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.stream.StreamTrimmer;
import dev.flywheel.store.transaction.RequestTokens;
import dev.flywheel.store.write.ExpirySweeper;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread for the store's routine work: backfills, expiry, splits, scaling and trimming. It
 * works in short steps, so that no job starves another, and judges what is due by the store's
 * clock.
 */
final class Housekeeper implements AutoCloseable {

  private static final long IDLE_NANOS = Duration.ofMillis(100).toNanos();
  private static final long SAMPLE_MILLIS = 1000;
  private static final long TRIM_MILLIS = 60_000;

  private final Ledger ledger;
  private final CatalogEditor editor;
  private final RequestTokens tokens;
  private final InstantSource clock;
  private final Features features;
  private final Backfill backfill;
  private final ExpirySweeper sweeper;
  private final Splitter splitter;
  private final Thread thread = new Thread(this::run, "flywheel-store-housekeeper");
  private volatile boolean closed;
  private long sampledAt;
  private long trimmedAt;
  private final FaultLog faults = new FaultLog();

  Housekeeper(StoreParts parts, RequestTokens tokens, StoreSettings settings, Features features) {
    this.ledger = parts.ledger();
    this.editor = parts.editor();
    this.features = features;
    this.tokens = tokens;
    this.clock = settings.clock();
    this.backfill = new Backfill(ledger, editor, parts.listener());
    this.sweeper = new ExpirySweeper(ledger, parts.writer(), clock, parts.listener());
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
      features.trim(now);
      ledger.synced().join();
    }
    boolean filling = backfill.step();
    boolean trimming = features.step(now);
    return sweeper.step() || filling || trimming;
  }
}
