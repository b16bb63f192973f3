package dev.flywheel.store.catalog;

import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.disk.Rows;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Orders the changes that history and replication must tell apart. A <em>stamp</em> is the time in
 * epoch microseconds, raised where needed so that each is later than the last, through a restart
 * too.
 */
public final class Stamps {
  private static final byte[] ROW = Keyspace.LAST_STAMP.ofStore().bytes();

  /** Concurrent writes may store their stamps out of order, but not by this much. */
  private static final long MARGIN = 1000;

  private final InstantSource clock;
  private final AtomicLong last = new AtomicLong();

  Stamps(InstantSource clock, Rows rows) {
    this.clock = clock;
    byte[] stored = rows.get(ROW);
    last.set(stored == null ? 0 : ByteBuffer.wrap(stored).getLong() + MARGIN);
  }

  public static long ofMillis(long epochMillis) {
    return epochMillis * 1000;
  }

  public static long toMillis(long stamp) {
    return stamp / 1000;
  }

  public long next() {
    Instant now = clock.instant();
    long micros = now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
    return last.updateAndGet(before -> Math.max(before + 1, micros));
  }

  /** Has the batch remember how far the stamps have come. */
  public void saveIn(Batch batch) {
    batch.put(ROW, ByteBuffer.allocate(Long.BYTES).putLong(last.get()).array());
  }
}
