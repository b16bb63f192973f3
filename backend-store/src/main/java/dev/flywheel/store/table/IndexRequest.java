package dev.flywheel.store.table;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.IndexDefinition.ProjectionType;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.catalog.Throughput;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A new index, as CreateTable or UpdateTable describes it. */
record IndexRequest(
    String name,
    boolean global,
    List<KeyDefinitions.Element> elements,
    @Nullable ProjectionType projection,
    List<String> nonKeyAttributes,
    ThroughputRequest throughput) {

  private static final int MAX_LOCAL = 5;
  private static final int MAX_GLOBAL = 20;
  private static final int MAX_PROJECTED = 100;

  /** Notes broken constraints in the request. */
  static IndexRequest read(Parameters index, boolean global) {
    index.require("IndexName", "Projection");
    Parameters projection = index.structure("Projection");
    List<String> nonKey = projection.texts("NonKeyAttributes", 1, 20);
    projection.constrain(
        "NonKeyAttributes",
        nonKey.stream().allMatch(name -> !name.isEmpty() && name.length() <= 255),
        "have names of length 1 to 255");
    return new IndexRequest(
        Objects.requireNonNullElse(index.name("IndexName"), ""),
        global,
        KeyDefinitions.elements(index, global),
        projection.has("ProjectionType")
            ? projection.choice("ProjectionType", ProjectionType.ALL)
            : null,
        nonKey,
        global ? ThroughputRequest.read(index) : ThroughputRequest.NONE);
  }

  /** Checks the index against the table and its other indexes, and adds it. */
  void addTo(TableDraft table, KeyDefinitions definitions, boolean backfill) {
    KeySchema key = definitions.resolve(elements, global);
    if (!global) {
      checkLocal(table.base().key(), key);
    }
    if (projection == null) {
      throw DynamoException.invalidParameter("Unknown ProjectionType: null");
    }
    if ((projection == ProjectionType.INCLUDE) == nonKeyAttributes.isEmpty()) {
      throw DynamoException.invalidParameter(
          "ProjectionType is %s, but NonKeyAttributes is %sspecified"
              .formatted(projection, nonKeyAttributes.isEmpty() ? "not " : ""));
    }
    if (new HashSet<>(nonKeyAttributes).size() < nonKeyAttributes.size()) {
      throw DynamoException.invalidParameter(
          "Duplicate element in NonKeyAttributes: " + nonKeyAttributes);
    }
    if (table.indexes.stream().anyMatch(index -> index.name().equals(name))) {
      throw backfill
          ? DynamoException.validation("Attempting to create an index which already exists")
          : DynamoException.invalidParameter("Duplicate index name: " + name);
    }
    Throughput units =
        throughput.applyTo(Throughput.ON_DEMAND, !global || table.throughput.onDemand(), name);
    table.indexes.add(
        new IndexDefinition(
            table.newId(),
            name,
            global,
            key,
            projection,
            List.copyOf(nonKeyAttributes),
            units,
            backfill));
    checkCounts(table.indexes);
  }

  private void checkLocal(KeySchema tableKey, KeySchema key) {
    if (tableKey.sort().isEmpty()) {
      throw DynamoException.invalidParameter(
          "Table KeySchema does not have a range key, which is required when specifying a LocalSecondaryIndex");
    }
    if (key.sort().isEmpty()) {
      throw DynamoException.invalidParameter(
          "Index KeySchema does not have a range key for index: " + name);
    }
    if (!key.partition().equals(tableKey.partition())) {
      throw DynamoException.invalidParameter(
          "Index KeySchema does not have the same leading hash key as table KeySchema for index: %s. index hash key: %s, table hash key: %s"
              .formatted(name, key.partition().get(0).name(), tableKey.partition().get(0).name()));
    }
  }

  private void checkCounts(List<IndexDefinition> indexes) {
    if (indexes.stream().filter(index -> index.global() == global).count()
        > (global ? MAX_GLOBAL : MAX_LOCAL)) {
      throw DynamoException.invalidParameter(
          global
              ? "GlobalSecondaryIndex count exceeds the per-table limit of " + MAX_GLOBAL
              : "Number of LocalSecondaryIndexes exceeds per-table limit of " + MAX_LOCAL);
    }
    if (indexes.stream().mapToInt(index -> index.nonKeyAttributes().size()).sum() > MAX_PROJECTED) {
      throw DynamoException.invalidParameter(
          "Number of projected attributes in all indexes exceeds limit of " + MAX_PROJECTED);
    }
  }
}
