package dev.flywheel.store.table;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.catalog.Throughput;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One UpdateTable request. All of it takes effect at once, except a new index's backfill. */
public final class TableUpdate {
  private static final List<String> CHANGES =
      List.of(
          "ProvisionedThroughput",
          "OnDemandThroughput",
          "BillingMode",
          "StreamSpecification",
          "GlobalSecondaryIndexUpdates",
          "SSESpecification",
          "TableClass",
          "DeletionProtectionEnabled",
          "WarmThroughput",
          "ReplicaUpdates");

  private final Parameters request;
  private final KeyDefinitions definitions;
  private final ThroughputRequest throughput;
  private final List<IndexRequest> created = new ArrayList<>();
  private final List<String> deleted = new ArrayList<>();
  private final Map<String, ThroughputRequest> updated = new HashMap<>();
  private final List<IndexDefinition> dropped = new ArrayList<>();

  private TableUpdate(Parameters request) {
    this.request = request;
    this.definitions = new KeyDefinitions(request);
    this.throughput = ThroughputRequest.read(request);
  }

  /** The last argument applies the request's {@code ReplicaUpdates}. */
  public static ObjectNode run(
      Parameters request, CatalogEditor editor, Consumer<TableDraft> replicaUpdates) {
    String name = TableOperations.nameOf(request);
    TableUpdate update = new TableUpdate(request);
    update.readIndexUpdates();
    TableOptions.refuseUnsupported(request);
    if (CHANGES.stream().noneMatch(request::has)) {
      throw DynamoException.validation(
          "At least one of ProvisionedThroughput, BillingMode, UpdateStreamEnabled, GlobalSecondaryIndexUpdates or SSESpecification or ReplicaUpdates is required");
    }
    Table table =
        editor.alter(
            name,
            draft -> {
              draft.requireCreated(ErrorType.RESOURCE_IN_USE);
              update.applyTo(draft);
              replicaUpdates.accept(draft);
            });
    ObjectNode description = TableDescription.of(table, "UPDATING");
    update.dropped.forEach(index -> TableDescription.addDropped(description, table, index));
    return Json.object().set("TableDescription", description);
  }

  private void readIndexUpdates() {
    List<String> names = new ArrayList<>();
    for (Parameters update : request.structures("GlobalSecondaryIndexUpdates", 1, 100)) {
      List<String> kinds = Stream.of("Create", "Update", "Delete").filter(update::has).toList();
      if (kinds.size() != 1) {
        throw DynamoException.invalidParameter(
            "One of GlobalSecondaryIndexUpdate.Update, GlobalSecondaryIndexUpdate.Create, GlobalSecondaryIndexUpdate.Delete must not be null");
      }
      Parameters index = update.structure(kinds.get(0));
      if (update.has("Create")) {
        created.add(IndexRequest.read(index, true));
        names.add(created.get(created.size() - 1).name());
        continue;
      }
      index.require("IndexName");
      String name = Objects.requireNonNullElse(index.name("IndexName"), "");
      names.add(name);
      if (update.has("Delete")) {
        deleted.add(name);
      } else {
        updated.put(name, ThroughputRequest.read(index));
      }
    }
    request.check();
    for (String name : names) {
      if (Collections.frequency(names, name) > 1) {
        throw DynamoException.invalidParameter(
            "Only one global secondary index update per index is allowed simultaneously. Index: "
                + name);
      }
    }
    if (created.size() + deleted.size() > 1) {
      throw new DynamoException(
          ErrorType.LIMIT_EXCEEDED,
          "Subscriber limit exceeded: Only 1 online index can be created or deleted simultaneously per table");
    }
  }

  private void applyTo(TableDraft table) {
    boolean onDemand = ThroughputRequest.onDemand(request, table.throughput.onDemand());
    request.check();
    Throughput old = table.throughput;
    table.throughput = throughput.applyTo(old, onDemand, null);
    if (old.equals(throughput.provisioned())
        && updated.isEmpty()
        && created.isEmpty()
        && deleted.isEmpty()) {
      throw DynamoException.validation(
          "The provisioned throughput for the table will not change. The requested value equals the current value. Current ReadCapacityUnits provisioned for the table: %1$d. Requested ReadCapacityUnits: %1$d. Current WriteCapacityUnits provisioned for the table: %2$d. Requested WriteCapacityUnits: %2$d. Refer to the Amazon DynamoDB Developer Guide for current limits and how to request higher limits."
              .formatted(old.read(), old.write()));
    }
    KeySchema key = table.base().key();
    definitions.keepTypes(key, KeyDefinitions.inUse(key, table.indexes));
    updated.keySet().forEach(name -> globalIndex(table, name));
    deleted.forEach(name -> dropped.add(globalIndex(table, name)));
    table.indexes.removeAll(dropped);
    table.indexes.replaceAll(
        index -> {
          ThroughputRequest units = updated.getOrDefault(index.name(), ThroughputRequest.NONE);
          return index.global()
              ? index.with(
                  units.applyTo(index.throughput(), onDemand, index.name()), index.backfilling())
              : index;
        });
    created.forEach(index -> index.addTo(table, definitions, true));
    TableOptions.apply(request, table, false);
  }

  private static IndexDefinition globalIndex(TableDraft table, String name) {
    return table.indexes.stream()
        .filter(index -> index.global() && index.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new DynamoException(
                    ErrorType.RESOURCE_NOT_FOUND,
                    "Requested resource not found: Index "
                        + name
                        + " for table "
                        + table.base().name()));
  }
}
