package dev.flywheel.tools.check;

import dev.flywheel.protocol.Operation;
import java.util.List;
import java.util.random.RandomGenerator;

/** Every way to read that a cache may answer. */
public enum ReadKind {
  GET("GetItem", Operation.GET_ITEM),
  PROJECTED_GET("GetItem, projected", Operation.GET_ITEM),
  BATCH_GET("BatchGetItem", Operation.BATCH_GET_ITEM),
  QUERY("Query", Operation.QUERY),
  LOCAL_INDEX_QUERY("Query, local index", Operation.QUERY),
  GLOBAL_INDEX_QUERY("Query, global index", Operation.QUERY),
  UNSORTED_INDEX_QUERY("Query, unsorted global index", Operation.QUERY),
  SCAN("Scan", Operation.SCAN);

  private static final List<ReadKind> COMMON =
      List.of(
          GET,
          GET,
          GET,
          GET,
          PROJECTED_GET,
          BATCH_GET,
          QUERY,
          QUERY,
          LOCAL_INDEX_QUERY,
          GLOBAL_INDEX_QUERY,
          GLOBAL_INDEX_QUERY,
          UNSORTED_INDEX_QUERY);

  private final String label;
  private final Operation operation;

  ReadKind(String label, Operation operation) {
    this.label = label;
    this.operation = operation;
  }

  /** Scans are rare, since each costs as much as dozens of the others. */
  static ReadKind draw(RandomGenerator random) {
    return random.nextInt(100) == 0 ? SCAN : COMMON.get(random.nextInt(COMMON.size()));
  }

  String label() {
    return label;
  }

  Operation operation() {
    return operation;
  }

  boolean readsGlobalIndex() {
    return this == GLOBAL_INDEX_QUERY || this == UNSORTED_INDEX_QUERY;
  }
}
