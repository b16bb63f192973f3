package dev.flywheel.store.catalog;

import dev.flywheel.store.disk.Rows;
import java.util.concurrent.atomic.AtomicInteger;

/** The catalog and the rows at one moment that is durable. Each holder closes it once. */
public final class View implements AutoCloseable {
  private final Catalog catalog;
  private final Rows rows;
  private final AtomicInteger holders = new AtomicInteger(1);

  View(Catalog catalog, Rows rows) {
    this.catalog = catalog;
    this.rows = rows;
  }

  public Catalog catalog() {
    return catalog;
  }

  public Rows rows() {
    return rows;
  }

  /** Adds a holder. Returns false if every holder has already closed the view. */
  boolean tryHold() {
    return holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  @Override
  public void close() {
    if (holders.decrementAndGet() == 0) {
      rows.close();
    }
  }
}
