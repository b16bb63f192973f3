package dev.flywheel.cache.stats;

import dev.flywheel.protocol.expression.KeyCondition.Selection;
import dev.flywheel.protocol.expression.KeyTerm;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kind of read of one table or index, whatever its values. There are few, so each can be a label.
 *
 * @param index null for the table itself
 */
public record Shape(@Nullable String index, Kind kind) {
  public static final Shape GET_ITEM = new Shape(null, Kind.GET_ITEM);
  public static final Shape BATCH_GET_ITEM = new Shape(null, Kind.BATCH_GET_ITEM);
  public static final Shape AFTER_WRITES = new Shape(null, Kind.AFTER_WRITES);

  /** Queries differ by their last condition on the sort key. */
  public enum Kind {
    GET_ITEM,
    BATCH_GET_ITEM,
    SCAN,
    QUERY_PARTITION,
    QUERY_EQUAL,
    QUERY_COMPARISON,
    QUERY_BETWEEN,
    QUERY_BEGINS_WITH,
    /** The cache's own reads of items that writes have changed, which keep ranges whole. */
    AFTER_WRITES
  }

  public static Shape ofQuery(@Nullable String index, Selection selection) {
    List<KeyTerm> sort = selection.sort();
    if (sort.isEmpty()) {
      return new Shape(index, Kind.QUERY_PARTITION);
    }
    return new Shape(
        index,
        switch (sort.get(sort.size() - 1).operator()) {
          case EQ -> Kind.QUERY_EQUAL;
          case LT, LE, GT, GE -> Kind.QUERY_COMPARISON;
          case BETWEEN -> Kind.QUERY_BETWEEN;
          case BEGINS_WITH -> Kind.QUERY_BEGINS_WITH;
        });
  }
}
