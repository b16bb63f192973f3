package dev.flywheel.cache.range;

import static java.util.Objects.requireNonNull;

import dev.flywheel.cache.change.Change;
import dev.flywheel.cache.change.Image;
import dev.flywheel.cache.change.KeyHints;
import dev.flywheel.cache.change.Stamp;
import dev.flywheel.cache.coherence.Lifetime;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.protocol.expression.KeyCondition.Selection;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.table.TableSchema;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out where items lie in one table or index. */
record RowKeys(
    TableSchema table, Scope tableScope, PageSource source, Scope scope, boolean hasTies) {
  static RowKeys of(TableSchema table, Scope tableScope, PageSource source, Scope scope) {
    boolean unique =
        table.key().attributes().stream().allMatch(part -> source.key().has(part.name()));
    return new RowKeys(table, tableScope, source, scope, !unique);
  }

  /** For an item that has the table's key. */
  EntryKey itemKey(Item item) {
    List<Scalar> values = requireNonNull(table.key().values(item));
    return EntryKey.ofItem(table, values, tableScope.item(values));
  }

  RangeQuery query(QueryRequest query, Selection selection) {
    Scope partition = scope.partition(selection.partition());
    Item start = query.page().exclusiveStartKey();
    return new RangeQuery(
        EntryKey.ofPartition(table, selection.partition(), partition),
        partition,
        source.sortRange(selection),
        query.forward() ? Direction.FORWARD : Direction.BACKWARD,
        start == null ? null : new RangeQuery.Start(itemKey(start), source.sortKey(start)),
        query.page().limit());
  }

  /** The partition of an item, in the table or in a local index. */
  Scope partitionOf(Item primaryKey) {
    return scope.partition(requireNonNull(table.key().partitionValues(primaryKey)));
  }

  /** The query for one item of the table. */
  RangeQuery queryFor(Item primaryKey) {
    List<Scalar> values = requireNonNull(table.key().partitionValues(primaryKey));
    Scope partition = scope.partition(values);
    KeyRange bounds = KeyRange.of(source.sortKey(primaryKey));
    return new RangeQuery(
        EntryKey.ofPartition(table, values, partition),
        partition,
        bounds,
        Direction.FORWARD,
        null,
        Integer.MAX_VALUE);
  }

  /** How a change looks from here. */
  RowChange rowChange(Change change, Change.WholeKey key, boolean mustShow, long visibleAt) {
    Stamp stamp = change.stamp();
    Lifetime lifetime = stamp == null ? null : stamp.lifetime();
    if (change.image().known()) {
      ItemBytes item = change.image().item();
      return shown(key.item(), item, key.partition(), lifetime, mustShow, visibleAt);
    }
    return new RowChange(key.item(), Image.UNKNOWN, null, placesEntered(key), mustShow, visibleAt);
  }

  /** What a read of an item has shown. */
  RowChange rowChange(Entry read, long now) {
    return shown(read.key(), read.item(), null, read.lifetime(), false, now);
  }

  private RowChange shown(
      EntryKey key,
      @Nullable ItemBytes item,
      @Nullable EntryKey tablePartition,
      @Nullable Lifetime lifetime,
      boolean mustShow,
      long visibleAt) {
    Item rowKey = item == null ? Item.EMPTY : item.decode(source::isKey);
    if (item == null || !Keys.isIndexed(source.key(), rowKey)) {
      return new RowChange(key, Image.ABSENT, lifetime, List.of(), mustShow, visibleAt);
    }
    List<Place> place = List.of(placeOf(rowKey, tablePartition));
    return new RowChange(key, Image.of(rowOf(item)), lifetime, place, mustShow, visibleAt);
  }

  /** Where a write may have brought an item, going by its request alone. */
  private List<Place> placesEntered(Change.WholeKey key) {
    KeyHints hints = key.hints();
    // An outside write may have moved the item in a local index. Finding out costs little, since
    // it concerns the readers of one partition.
    boolean mayBeNew =
        hints.mayHaveEntered(source.key(), table.key())
            || (!source.isGlobalIndex() && hints.mayHaveKey(source.key()));
    return mayBeNew ? List.of(placeOf(hints.values(), key.partition())) : List.of();
  }

  private ItemBytes rowOf(ItemBytes item) {
    return source.projectsAll() ? item : item.retain(source::projects);
  }

  /** As much of a place as these attributes give. The table's partition saves working it out. */
  private Place placeOf(Item known, @Nullable EntryKey tablePartition) {
    List<Scalar> values = source.key().partitionValues(known);
    if (values == null) {
      return Place.ANYWHERE;
    }
    EntryKey partition =
        tablePartition == null || source.isGlobalIndex()
            ? EntryKey.ofPartition(table, values, scope.partition(values))
            : tablePartition;
    return new Place(partition, source.key().values(known) == null ? null : source.sortKey(known));
  }
}
