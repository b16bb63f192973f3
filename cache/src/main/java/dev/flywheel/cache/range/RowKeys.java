package dev.flywheel.cache.range;

import static java.util.Objects.requireNonNull;

import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.protocol.expression.KeyCondition.Selection;
import dev.flywheel.protocol.paging.KeyRange;
import dev.flywheel.protocol.paging.PageSource;
import dev.flywheel.protocol.request.QueryRequest;
import dev.flywheel.protocol.result.ItemBytes;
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

  RowChange rowChange(Change change, long now, long lagNanos) {
    KeyHints hints = change.hints();
    boolean mayHaveEntered = hints.mayHaveEntered(source.key(), table.key());
    ItemBytes row = null;
    List<Place> places = List.of();
    if (change.item() != null) {
      Item key = change.item().decode(source::isKey);
      if (source.key().values(key) != null) {
        row = rowOf(change.item());
        places = List.of(placeOf(key, change.partition()));
      }
    } else if (change.certainty() == Certainty.UNKNOWN
        && (mayHaveEntered || (!source.isGlobalIndex() && hints.mayHaveKey(source.key())))) {
      // An outside write may have moved the item in a local index. Finding out costs little, since
      // it concerns the readers of one partition.
      places = List.of(placeOf(hints.values(), change.partition()));
    }
    Arrival arrival =
        new Arrival(
            now,
            now + lagNanos,
            mayHaveEntered && !places.isEmpty() ? Arrival.Kind.MOVED : Arrival.Kind.STAYED,
            row == null ? null : places.get(0),
            change.certainty() == Certainty.KNOWN || change.fromStream());
    return new RowChange(
        change.key(),
        change.certainty(),
        row,
        places,
        Arrivals.of(arrival, change.fromStream()),
        change.fromStream(),
        change.knownAt(),
        now + lagNanos);
  }

  /** What a consistent read of an item has shown. */
  RowChange rowChange(Entry read, long now) {
    ItemBytes item = read.item();
    Item key = item == null ? Item.EMPTY : item.decode(source::isKey);
    boolean isHere = item != null && source.key().values(key) != null;
    return new RowChange(
        read.key(),
        Certainty.KNOWN,
        item != null && isHere ? rowOf(item) : null,
        isHere ? List.of(placeOf(key, null)) : List.of(),
        Arrivals.of(new Arrival(now, now, Arrival.Kind.MOVED), false),
        false,
        read.lifetime().bornAt(),
        now);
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
