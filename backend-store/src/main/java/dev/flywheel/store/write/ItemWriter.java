package dev.flywheel.store.write;

import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Ledger;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.partition.Partition;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The one way to change items: find them, lock their partitions, and work on a commit. */
public final class ItemWriter {
  private static final Comparator<Target> LOCKING_ORDER =
      Comparator.<Target>comparingInt(target -> target.table().definition().id())
          .thenComparingInt(target -> target.partition().range().id());

  private final Ledger ledger;
  private final InstantSource clock;
  private final long collectionLimit;

  public ItemWriter(Ledger ledger, InstantSource clock, long collectionLimit) {
    this.ledger = ledger;
    this.clock = clock;
    this.collectionLimit = collectionLimit;
  }

  /** Runs the work once. The targets are found again if a table changes before they are locked. */
  public <T> T write(
      Function<Catalog, List<Target>> find, BiFunction<List<Target>, Commit, T> work) {
    while (true) {
      List<Target> targets = find.apply(ledger.latestCatalog());
      Optional<T> result =
          Partition.locking(
              targets.stream().sorted(LOCKING_ORDER).map(Target::partition).toList(),
              () -> {
                for (Target target : targets) {
                  if (!ledger.latestCatalog().holds(target.table())) {
                    return Optional.empty();
                  }
                }
                return Optional.of(
                    work.apply(targets, new Commit(ledger, collectionLimit, clock.millis())));
              });
      if (result.isPresent()) {
        return result.get();
      }
    }
  }

  /** Makes one write of a client's. */
  public Change writeOne(Meter meter, String tableName, Function<KeySchema, ItemWrite> write) {
    return write(
        catalog -> {
          Table table = meter.table(catalog, tableName);
          return List.of(Target.of(table, write.apply(table.key())));
        },
        (targets, commit) -> {
          Change change = commit.add(targets.get(0), meter, 1);
          commit.write(false);
          return change;
        });
  }
}
