package dev.flywheel.store.catalog;

import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.store.disk.Batch;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.partition.HashRange;
import dev.flywheel.store.partition.Partition;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes every change to the catalog, one at a time. A change that throws leaves no trace. */
public final class CatalogEditor {
  /** A table takes 36 KB of heap and an index 16 KB, so this keeps them within a third of it. */
  private static final long MAX_TABLES_AND_INDEXES =
      Math.min(10_000, Runtime.getRuntime().maxMemory() / (128 * 1024));

  private final Ledger ledger;
  private final InstantSource clock;

  public CatalogEditor(Ledger ledger, InstantSource clock) {
    this.ledger = ledger;
    this.clock = clock;
  }

  /** Creates a table with so many partitions, and whatever the edit adds. */
  public synchronized Table create(
      String name,
      KeySchema key,
      Throughput throughput,
      int partitions,
      Consumer<TableDraft> edit) {
    Catalog catalog = ledger.latestCatalog();
    long now = clock.millis();
    TableDefinition bare =
        new TableDefinition(
            catalog.nextId(),
            name,
            UUID.randomUUID().toString(),
            now,
            key,
            throughput,
            List.of(),
            HashRange.evenly(partitions),
            null,
            null,
            new TableDefinition.Settings(false, null, null, throughput.onDemand() ? now : 0),
            Map.of(),
            catalog.region(),
            null,
            null,
            null,
            0);
    TableDraft draft = new TableDraft(bare, null, catalog, now, ledger.stamps().next());
    edit.accept(draft);
    if (catalog.tables().containsKey(name)) {
      throw new DynamoException(ErrorType.RESOURCE_IN_USE, "Table already exists: " + name);
    }

    return commit(draft, null, false);
  }

  public Table alter(String nameOrArn, Consumer<TableDraft> edit) {
    return change(nameOrArn, edit, false);
  }

  /** Alters a table, unless this version of it is no longer the latest. Says whether it did. */
  public synchronized boolean alterIfCurrent(Table table, Consumer<TableDraft> edit) {
    boolean current = ledger.latestCatalog().holds(table);
    if (current) {
      alter(table.name(), edit);
    }
    return current;
  }

  /** Drops a table, unless the check throws, and returns it as it was last. */
  public Table drop(String nameOrArn, Consumer<TableDraft> check) {
    return change(nameOrArn, check.andThen(TableDraft::disableStream), true);
  }

  /** Replaces a stream's shards, along with the edit's rows. A stream left with none is dropped. */
  public synchronized void trim(
      String arn, BiFunction<StreamDefinition, Batch, List<StreamDefinition.Shard>> edit) {
    Catalog catalog = ledger.latestCatalog();
    StreamDefinition stream = requireNonNull(catalog.streams().get(arn));
    Batch batch = new Batch();
    StreamDefinition trimmed = stream.with(edit.apply(stream, batch));
    if (trimmed.equals(stream)) {
      return;
    }
    NavigableMap<String, StreamDefinition> streams = new TreeMap<>(catalog.streams());
    if (trimmed.shards().isEmpty()) {
      streams.remove(arn);
      CatalogRows.remove(batch, Keyspace.STREAMS, stream.id());
      batch.delete(Keyspace.allOf(stream.id()));
    } else {
      streams.put(arn, trimmed);
      CatalogRows.put(batch, Keyspace.STREAMS, stream.id(), trimmed);
    }
    ledger.write(
        batch,
        new Catalog(
            catalog.tables(), streams, catalog.resources(), catalog.nextId(), catalog.region()));
  }

  /** Runs work that reads the latest catalog and then changes it, with no other change between. */
  public synchronized <T extends @Nullable Object> T exclusively(Function<Catalog, T> work) {
    return work.apply(ledger.latestCatalog());
  }

  /** Adds the resource that is made for a new id. */
  public synchronized Resource add(IntFunction<Resource> make) {
    int id = ledger.latestCatalog().nextId();
    Resource resource = make.apply(id);
    commit(List.of(resource), List.of(), id + 1);
    return resource;
  }

  /** Changes a resource, unless it has been removed. */
  public synchronized void update(int id, UnaryOperator<Resource> change) {
    Catalog catalog = ledger.latestCatalog();
    Resource resource = catalog.resources().get(id);
    if (resource != null) {
      commit(List.of(change.apply(resource)), List.of(), catalog.nextId());
    }
  }

  public synchronized void remove(int resourceId) {
    commit(List.of(), List.of(resourceId), ledger.latestCatalog().nextId());
  }

  /** Writes rows that a resource owns, unless it has been removed. Says whether it did. */
  public synchronized boolean writeFor(int resourceId, Batch batch) {
    boolean exists = ledger.latestCatalog().resources().containsKey(resourceId);
    if (exists) {
      ledger.write(batch);
    }
    return exists;
  }

  /** Drops every table and stream, whatever protects it, and every resource but those to keep. */
  public synchronized void clear(Consumer<TableDraft> beforeDrop, Predicate<Resource> keep) {
    ledger.latestCatalog().tables().keySet().forEach(name -> drop(name, beforeDrop));
    ledger
        .latestCatalog()
        .streams()
        .keySet()
        .forEach(arn -> trim(arn, (stream, batch) -> List.of()));
    Catalog catalog = ledger.latestCatalog();
    commit(
        List.of(),
        catalog.resources().values().stream().filter(keep.negate()).map(Resource::id).toList(),
        catalog.nextId());
    Batch batch = new Batch();
    batch.delete(Keyspace.TOKENS.ofStore().range());
    ledger.write(batch);
  }

  private synchronized Table change(String nameOrArn, Consumer<TableDraft> edit, boolean drop) {
    Catalog catalog = ledger.latestCatalog();
    Table last = catalog.requireNamed(nameOrArn);
    return Partition.locking(
        last.partitions(),
        () -> {
          TableDraft draft =
              new TableDraft(
                  last.definition(), last, catalog, clock.millis(), ledger.stamps().next());
          edit.accept(draft);
          return commit(draft, last, drop);
        });
  }

  private Table commit(TableDraft draft, @Nullable Table last, boolean drop) {
    Catalog catalog = ledger.latestCatalog();
    TableDefinition definition = draft.build();
    requireRoom(
        catalog, definition.indexes().size() - (last == null ? -1 : draft.base().indexes().size()));
    StreamDefinition stream = draft.stream();
    Table table =
        new Table(definition, draft.streamEnabled() ? stream : null, last, ledger.latestRows());
    NavigableMap<String, Table> tables = new TreeMap<>(catalog.tables());
    NavigableMap<String, StreamDefinition> streams = new TreeMap<>(catalog.streams());
    CatalogChange change = new CatalogChange(catalog, draft.resources, List.of());
    Batch batch = change.batch;
    change.release(draft.base().owners());
    if (drop) {
      tables.remove(table.name());
      CatalogRows.remove(batch, Keyspace.TABLES, definition.id());
    } else {
      tables.put(table.name(), table);
      CatalogRows.put(batch, Keyspace.TABLES, definition.id(), definition);
      change.keep(definition.owners());
    }
    if (stream != null) {
      streams.put(stream.arn(), stream);
      CatalogRows.put(batch, Keyspace.STREAMS, stream.id(), stream);
    }
    change.write(ledger, tables, streams, draft.nextId());
    return table;
  }

  private void commit(List<Resource> put, Collection<Integer> removed, int nextId) {
    Catalog catalog = ledger.latestCatalog();
    new CatalogChange(catalog, put, removed)
        .write(ledger, catalog.tables(), catalog.streams(), nextId);
  }

  private static void requireRoom(Catalog catalog, int added) {
    if (added > 0
        && added
                + catalog.tables().values().stream()
                    .mapToInt(table -> 1 + table.definition().indexes().size())
                    .sum()
            > MAX_TABLES_AND_INDEXES) {
      throw new DynamoException(
          ErrorType.LIMIT_EXCEEDED,
          "Subscriber limit exceeded: There is a limit of "
              + MAX_TABLES_AND_INDEXES
              + " tables and indexes");
    }
  }
}
