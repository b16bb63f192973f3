package dev.flywheel.store.catalog;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One change of the catalog. With it go the rows of every id that nothing holds any more. */
final class CatalogChange {
  /** Each stays in memory, and takes a few kilobytes. */
  private static final long MAX_RESOURCES =
      Math.min(10_000, Runtime.getRuntime().maxMemory() / (64 * 1024));

  final Batch batch = new Batch();

  private final Catalog before;
  private final NavigableMap<Integer, Resource> resources;
  private final Set<Integer> released = new HashSet<>();

  CatalogChange(Catalog before, List<Resource> put, Collection<Integer> removed) {
    this.before = before;
    this.resources =
        put.isEmpty() && removed.isEmpty() ? before.resources() : new TreeMap<>(before.resources());
    for (Resource resource : put) {
      release(resources.put(resource.id(), resource));
      CatalogRows.put(batch, Keyspace.RESOURCES, resource.id(), resource);
    }
    for (int id : removed) {
      release(resources.remove(id));
      CatalogRows.remove(batch, Keyspace.RESOURCES, id);
    }
    if (resources.size() > Math.max(MAX_RESOURCES, before.resources().size())) {
      throw new DynamoException(
          ErrorType.LIMIT_EXCEEDED,
          "Subscriber limit exceeded: There is a limit of "
              + MAX_RESOURCES
              + " backups, exports, imports and the like");
    }
  }

  void release(Set<Integer> owners) {
    released.addAll(owners);
  }

  /** Spares the search for another holder. */
  void keep(Set<Integer> owners) {
    released.removeAll(owners);
  }

  void write(
      Ledger ledger,
      NavigableMap<String, Table> tables,
      NavigableMap<String, StreamDefinition> streams,
      int nextId) {
    if (!released.isEmpty()) {
      released.removeIf(resources::containsKey);
      resources.values().forEach(resource -> resource.holds().forEach(released::remove));
      tables.values().forEach(table -> keep(table.definition().owners()));
      released.forEach(id -> batch.delete(Keyspace.allOf(id)));
    }
    CatalogRows.put(batch, Keyspace.NEXT_ID, 0, nextId);
    ledger.stamps().saveIn(batch);
    ledger.write(batch, new Catalog(tables, streams, resources, nextId, before.region()));
  }

  private void release(@Nullable Resource old) {
    if (old != null) {
      released.add(old.id());
      released.addAll(old.holds());
    }
  }
}
