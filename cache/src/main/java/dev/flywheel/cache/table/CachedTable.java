package dev.flywheel.cache.table;

import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.cache.stats.TableStats;
import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.table.TableSchema;
import java.util.Comparator;
import java.util.List;

/**
 * A table under one schema. Entries are keyed by this object's identity, so none outlives the
 * schema under which it was made.
 */
public final class CachedTable {
  private final TableSchema schema;
  private final TableSettings settings;
  private final TableStats stats;
  private final Scope scope;
  private final Scope scans;
  private final List<KeyAttribute> key;
  private final List<GlobalIndex> globalIndexes;
  private volatile boolean deniesImages;

  /** A global index, with its scope and that of its scans. */
  public record GlobalIndex(TableSchema.Index schema, Scope scope, Scope scans) {}

  CachedTable(TableSchema schema, TableSettings settings, TableStats stats) {
    this.schema = schema;
    this.settings = settings;
    this.stats = stats;
    scope = Scope.table(schema.name(), schema.arn());
    scans = scope.scans();
    key = List.copyOf(schema.key().attributes());
    globalIndexes =
        schema.indexes().values().stream()
            .filter(TableSchema.Index::global)
            .sorted(Comparator.comparing(TableSchema.Index::name))
            .map(index -> globalIndex(index, scope.index(index.name())))
            .toList();
  }

  private static GlobalIndex globalIndex(TableSchema.Index index, Scope scope) {
    return new GlobalIndex(index, scope, scope.scans());
  }

  public String name() {
    return schema.name();
  }

  public TableSchema schema() {
    return schema;
  }

  public TableSettings settings() {
    return settings;
  }

  public TableStats stats() {
    return stats;
  }

  public Scope scope() {
    return scope;
  }

  /** The scope of scans on the table and its local indexes. */
  public Scope scans() {
    return scans;
  }

  /** The partition key, then the sort key if there is one. */
  public List<KeyAttribute> key() {
    return key;
  }

  public List<GlobalIndex> globalIndexes() {
    return globalIndexes;
  }

  /** Whether IAM has refused a write only because we added {@code ReturnValues} to it. */
  public boolean deniesImages() {
    return deniesImages;
  }

  public void denyImages() {
    deniesImages = true;
  }

  /** Equal on two proxies if they would kill the same scopes for the same write. */
  long fingerprint() {
    List<String> indexes =
        globalIndexes.stream().map(i -> i.schema().name() + i.schema().key()).toList();
    return scope.child(schema.id(), indexes).id();
  }
}
