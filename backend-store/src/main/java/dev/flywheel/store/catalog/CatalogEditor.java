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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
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
            Map.of());
    TableDraft draft = new TableDraft(bare, null, catalog, now);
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
      CatalogRows.drop(batch, Keyspace.STREAMS, stream.id());
    } else {
      streams.put(arn, trimmed);
      CatalogRows.put(batch, Keyspace.STREAMS, stream.id(), trimmed);
    }
    ledger.write(batch, new Catalog(catalog.tables(), streams, catalog.nextId()));
  }

  private synchronized Table change(String nameOrArn, Consumer<TableDraft> edit, boolean drop) {
    Catalog catalog = ledger.latestCatalog();
    Table last = catalog.requireNamed(nameOrArn);
    return Partition.locking(
        last.partitions(),
        () -> {
          TableDraft draft = new TableDraft(last.definition(), last, catalog, clock.millis());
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
    Batch batch = new Batch();
    Set<Integer> unused = dependents(draft.base());
    if (drop) {
      tables.remove(table.name());
      CatalogRows.drop(batch, Keyspace.TABLES, definition.id());
    } else {
      tables.put(table.name(), table);
      CatalogRows.put(batch, Keyspace.TABLES, definition.id(), definition);
      unused.removeAll(dependents(definition));
    }
    unused.forEach(id -> batch.delete(Keyspace.allOf(id)));
    if (stream != null) {
      streams.put(stream.arn(), stream);
      CatalogRows.put(batch, Keyspace.STREAMS, stream.id(), stream);
    }
    CatalogRows.put(batch, Keyspace.NEXT_ID, 0, draft.nextId());
    ledger.write(batch, new Catalog(tables, streams, draft.nextId()));
    return table;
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

  /** The ids of a table's indexes and expiry queue. */
  private static Set<Integer> dependents(TableDefinition table) {
    Set<Integer> ids = new HashSet<>();
    table.indexes().forEach(index -> ids.add(index.id()));
    if (table.timeToLive() != null) {
      ids.add(table.timeToLive().id());
    }
    return ids;
  }
}
