package dev.flywheel.store;

import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.partition.Access;
import dev.flywheel.store.partition.HashRange;
import dev.flywheel.store.partition.Partition;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntToDoubleFunction;

/**
 * Samples heat, and splits partitions that are too large, too hot or too few. One thread runs it.
 */
final class Splitter {
  /** The least share of the load that each half must get. One hot key thus causes no split. */
  private static final double MIN_HEAT_SHARE = 0.2;

  private final Ledger ledger;
  private final CatalogEditor editor;
  private final StoreSettings settings;
  private final AtomicLong splits = new AtomicLong();
  private Map<Partition, Long> hotSince = new HashMap<>();

  Splitter(Ledger ledger, CatalogEditor editor, StoreSettings settings) {
    this.ledger = ledger;
    this.editor = editor;
    this.settings = settings;
  }

  long splits() {
    return splits.get();
  }

  /** Ends a period of sampling. */
  void review(long now, long periodMillis) {
    Map<Partition, Long> stillHot = new HashMap<>();
    for (Table table : ledger.latestCatalog().tables().values()) {
      table.heat().sample(periodMillis);
      Map<HashRange, Integer> cuts = new LinkedHashMap<>();
      for (Partition partition : table.partitions()) {
        HashRange range = partition.range();
        int cut = cutForSize(table, range);
        int heatCut = cutForHeat(table, range);
        if (heatCut > 0) {
          long since = hotSince.getOrDefault(partition, now - periodMillis);
          stillHot.put(partition, since);
          cut = now - since >= settings.splitAfter().toMillis() ? heatCut : cut;
        }
        if (cut > 0) {
          cuts.put(range, cut);
        }
      }
      addCutsForThroughput(table, cuts);
      if (!cuts.isEmpty() && editor.alterIfCurrent(table, draft -> cuts.forEach(draft::split))) {
        splits.addAndGet(cuts.size());
      }
    }
    hotSince = stillHot;
  }

  private int cutForSize(Table table, HashRange range) {
    IntToDoubleFunction size = table.tally(null)::size;
    return range.sum(size) > settings.splitSize() ? bestCut(range, size, 0) : 0;
  }

  private int cutForHeat(Table table, HashRange range) {
    for (Access access : table.heat().isIdle() ? new Access[0] : Access.values()) {
      IntToDoubleFunction rate = slot -> table.heat().rate(access, slot);
      int cut =
          range.sum(rate) > settings.splitHeat() * access.partitionLimit()
              ? bestCut(range, rate, MIN_HEAT_SHARE)
              : 0;
      if (cut > 0) {
        return cut;
      }
    }
    return 0;
  }

  /**
   * Where capacity is enforced, a table whose throughput was raised needs partitions to serve it.
   */
  private void addCutsForThroughput(Table table, Map<HashRange, Integer> cuts) {
    int lacking = table.definition().throughput().partitions() - table.partitions().size();
    if (settings.enforceCapacity() && lacking > 0) {
      table.definition().partitions().stream()
          .filter(range -> range.toSlot() - range.fromSlot() > 1)
          .sorted(Comparator.comparingInt(range -> range.fromSlot() - range.toSlot()))
          .limit(lacking)
          .forEach(range -> cuts.putIfAbsent(range, (range.fromSlot() + range.toSlot()) / 2));
    }
  }

  /**
   * The slot that divides the weight most evenly, or 0 if one side gets no more than this share.
   */
  private static int bestCut(HashRange range, IntToDoubleFunction weight, double minShare) {
    double total = range.sum(weight);
    double best = minShare * total;
    double left = 0;
    int cut = 0;
    for (int slot = range.fromSlot() + 1; slot < range.toSlot(); slot++) {
      left += weight.applyAsDouble(slot - 1);
      if (Math.min(left, total - left) > best) {
        best = Math.min(left, total - left);
        cut = slot;
      }
    }
    return cut;
  }
}
