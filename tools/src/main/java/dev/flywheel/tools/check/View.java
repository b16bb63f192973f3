package dev.flywheel.tools.check;

import static dev.flywheel.tools.check.Write.NONE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.tools.client.Requests;
import java.util.List;

/**
 * The table or one of its indexes, as pages read it. A row has a partition, and in it a position
 * that grows with the sort key. Rows of one position come in an order that only the upstream knows.
 */
enum View {
  TABLE(ReadKind.QUERY),
  LOCAL(ReadKind.LOCAL_INDEX_QUERY),
  GLOBAL(ReadKind.GLOBAL_INDEX_QUERY),
  UNSORTED(ReadKind.UNSORTED_INDEX_QUERY),
  SCAN(ReadKind.SCAN);

  final ReadKind kind;

  View(ReadKind kind) {
    this.kind = kind;
  }

  /** Where a write puts its item, or {@link Write#NONE} if it leaves this view without it. */
  int partitionOf(Write write) {
    Write.State state = write.state();
    if (!state.exists()) {
      return NONE;
    }
    return switch (this) {
      case TABLE -> Layout.partitionOf(write.item());
      case LOCAL -> state.label() == NONE ? NONE : Layout.partitionOf(write.item());
      case GLOBAL -> state.score() == NONE ? NONE : state.global();
      case UNSORTED -> state.unsorted();
      case SCAN -> 0;
    };
  }

  int positionOf(Write write) {
    return switch (this) {
      case TABLE -> write.item();
      case LOCAL -> write.state().label();
      case GLOBAL -> write.state().score();
      case UNSORTED, SCAN -> 0;
    };
  }

  /** The positions, counted from 0, between which a write can move a row. */
  int movablePositions() {
    return switch (this) {
      case LOCAL -> Layout.LABELS.size();
      case GLOBAL -> Layout.SCORES.size();
      case TABLE, UNSORTED, SCAN -> 0;
    };
  }

  /** The position that a {@code LastEvaluatedKey} names. Negative if there is no such. */
  int positionOfKey(JsonNode key) {
    return switch (this) {
      case TABLE -> Layout.itemOfKey(key);
      case LOCAL -> Layout.LABELS.indexOf(key.path(Requests.LOCAL));
      case GLOBAL -> Layout.SCORES.indexOf(key.path(Requests.SCORE));
      case UNSORTED, SCAN -> 0;
    };
  }

  /** The {@code LastEvaluatedKey} of a page that ends at an item. */
  ObjectNode key(int item, int partition, int position) {
    ObjectNode key = Layout.key(item);
    ObjectNode indexKey = Requests.string(Layout.indexKey(partition));
    return switch (this) {
      case TABLE, SCAN -> key;
      case LOCAL -> key.set(Requests.LOCAL, sortKey(position));
      case GLOBAL ->
          key.<ObjectNode>set(Requests.GLOBAL, indexKey).set(Requests.SCORE, sortKey(position));
      case UNSORTED -> key.set(Requests.UNSORTED, indexKey);
    };
  }

  ObjectNode sortKey(int position) {
    return switch (this) {
      case LOCAL -> Layout.LABELS.get(position);
      case GLOBAL -> Layout.SCORES.get(position);
      default -> Requests.number(position);
    };
  }

  /** The items that a partition can ever hold. */
  List<Integer> itemsOf(int partition) {
    return this == TABLE || this == LOCAL ? Layout.itemsOf(partition) : Layout.ALL_ITEMS;
  }

  /** What this view holds of an item. */
  ObjectNode rowOf(Write write) {
    ObjectNode item = write.toItem();
    return this == UNSORTED
        ? item.retain(Requests.PARTITION, Requests.SORT, Requests.UNSORTED, Requests.VERSION)
        : item;
  }
}
