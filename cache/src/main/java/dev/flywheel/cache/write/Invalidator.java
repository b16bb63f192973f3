package dev.flywheel.cache.write;

import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.scope.Scopes;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.cache.table.CachedTable.GlobalIndex;
import dev.flywheel.protocol.ItemChange.Image;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.TableNames;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out the narrowest scopes that a change can be proved to touch, and kills them. */
public final class Invalidator {
  /** A write whose outcome is unknown may still land for this long. */
  static final Duration UNKNOWN_OUTCOME = Duration.ofMinutes(1);

  /** How long a lagging index is given to show a change. */
  private static final Duration INDEX_LAG = Duration.ofSeconds(10);

  /**
   * What is known of an item on both sides of a change. Never from the cache, which may be stale.
   *
   * @param touched the only attributes that can differ, or null if any can
   */
  record Images(Image before, Image after, @Nullable Set<String> touched) {
    static final Images UNKNOWN = new Images(Image.UNKNOWN, Image.UNKNOWN, null);
  }

  private final Scopes scopes;
  private final Duration indexLag;

  public Invalidator(Scopes scopes, boolean indexesLag) {
    this.scopes = scopes;
    this.indexLag = indexesLag ? INDEX_LAG : Duration.ZERO;
  }

  /** Kills an item and every page that may hold it. */
  public void evict(CachedTable table, Item key) {
    item(table, key, Duration.ZERO);
    pages(table, key, Duration.ZERO);
    indexes(table, key, Images.UNKNOWN, Duration.ZERO);
  }

  void item(CachedTable table, Item key, Duration doubt) {
    scopes.kill(itemScope(table, key), doubt);
  }

  /** Kills the queries and scans of the table and its local indexes that may hold the item. */
  void pages(CachedTable table, Item key, Duration doubt) {
    List<Scalar> partition = Objects.requireNonNull(table.schema().key().partitionValues(key));
    scopes.kill(table.scope().partition(partition), doubt);
    scopes.kill(table.scans(), doubt);
  }

  /** Kills the queries and scans of global indexes that the item was in, or now is. */
  void indexes(CachedTable table, Item key, Images images, Duration doubt) {
    Duration unsettled = doubt.plus(indexLag);
    for (GlobalIndex index : table.globalIndexes()) {
      Set<List<Scalar>> partitions = partitions(index.schema().key(), key, images);
      if (partitions == null) {
        scopes.kill(index.scope(), unsettled);
      } else if (!partitions.isEmpty()) {
        partitions.forEach(values -> scopes.kill(index.scope().partition(values), unsettled));
        scopes.kill(index.scans(), unsettled);
      }
    }
  }

  /**
   * Kills every table of this name. An ARN that is not the table's own should mean another table,
   * but some backends ignore its account and region.
   */
  void table(String nameOrArn, @Nullable CachedTable known, Duration doubt) {
    Scope named = Scope.named(TableNames.nameIn(nameOrArn));
    if (known == null) {
      scopes.kill(named, doubt.plus(indexLag));
      return;
    }
    known.globalIndexes().forEach(index -> scopes.kill(index.scope(), doubt.plus(indexLag)));
    scopes.kill(named, doubt);
  }

  void everything(Duration doubt) {
    scopes.kill(Scope.EVERYTHING, doubt.plus(indexLag));
  }

  static Scope itemScope(CachedTable table, Item key) {
    return table.scope().item(Objects.requireNonNull(table.schema().key().values(key)));
  }

  /** The index's partition key values before and after the change, or null if they are unproved. */
  private static @Nullable Set<List<Scalar>> partitions(KeySchema index, Item key, Images images) {
    List<Scalar> fromKey = index.partitionValues(key);
    if (fromKey != null) {
      return Set.of(fromKey);
    }
    Set<String> touched = images.touched();
    boolean stays =
        touched != null && index.partition().stream().noneMatch(a -> touched.contains(a.name()));
    boolean before = images.before().known();
    boolean after = images.after().known();
    if (stays ? !before && !after : !before || !after) {
      return null;
    }
    Set<List<Scalar>> partitions = new HashSet<>();
    for (Image image : List.of(images.before(), images.after())) {
      List<Scalar> values = image.item() == null ? null : index.partitionValues(image.item());
      if (values != null) {
        partitions.add(values);
      }
    }
    return partitions;
  }
}
