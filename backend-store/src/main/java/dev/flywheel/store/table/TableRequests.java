package dev.flywheel.store.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.catalog.Throughput;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table's definition as the CreateTable request that would make another like it. */
public final class TableRequests {
  private static final List<String> INDEX_LISTS =
      List.of("GlobalSecondaryIndexes", "LocalSecondaryIndexes");

  private TableRequests() {}

  /** With its keys, indexes, capacity, class and encryption, and nothing else. */
  public static ObjectNode toCreate(Table table) {
    TableDefinition definition = table.definition();
    boolean onDemand = definition.throughput().onDemand();
    ObjectNode request =
        TableDescription.of(table)
            .retain(
                "TableName",
                "AttributeDefinitions",
                "KeySchema",
                "ProvisionedThroughput",
                "OnDemandThroughput",
                INDEX_LISTS.get(0),
                INDEX_LISTS.get(1));
    setBillingMode(request, onDemand ? "PAY_PER_REQUEST" : "PROVISIONED");
    indexesOf(request)
        .forEach(
            index ->
                index.retain(
                    "IndexName",
                    "KeySchema",
                    "Projection",
                    "ProvisionedThroughput",
                    "OnDemandThroughput"));
    request.put("TableClass", definition.settings().tableClass());
    if (definition.settings().kmsKey() != null) {
      request
          .putObject("SSESpecification")
          .put("Enabled", true)
          .put("KMSMasterKeyId", definition.settings().kmsKey());
    }
    return request;
  }

  /** Sets a request's mode, and takes out the capacities that belong to the other. */
  public static void setBillingMode(ObjectNode request, String mode) {
    String other = mode.equals("PAY_PER_REQUEST") ? "ProvisionedThroughput" : "OnDemandThroughput";
    request.put("BillingMode", mode).remove(other);
    indexesOf(request).forEach(index -> index.remove(other));
  }

  /** Takes out the empty lists of indexes, and the attributes that no key has. */
  public static void dropUnused(ObjectNode request) {
    INDEX_LISTS.stream().filter(list -> request.path(list).isEmpty()).forEach(request::remove);
    Set<String> used =
        request.findValues("KeySchema").stream()
            .flatMap(key -> key.findValuesAsText("AttributeName").stream())
            .collect(Collectors.toSet());
    request
        .withArrayProperty("AttributeDefinitions")
        .removeIf(attribute -> !used.contains(attribute.path("AttributeName").asText()));
  }

  /** Gives a replica the billing mode, write capacity and global indexes of such a request. */
  public static void conform(TableDraft table, Parameters request) {
    KeyDefinitions definitions = new KeyDefinitions(request);
    List<IndexRequest> wanted = TableOperations.indexes(request, INDEX_LISTS.get(0), true);
    boolean onDemand = ThroughputRequest.onDemand(request, false);
    ThroughputRequest units = ThroughputRequest.read(request);
    request.check();
    table.throughput =
        keepingReads(table.throughput, units.applyTo(Throughput.ON_DEMAND, onDemand, null));
    List<IndexDefinition> had = table.indexes.stream().filter(IndexDefinition::global).toList();
    table.indexes.removeAll(had);
    for (IndexRequest index : wanted) {
      index.addTo(table, definitions, true);
      int last = table.indexes.size() - 1;
      IndexDefinition made = table.indexes.get(last);
      had.stream()
          .filter(old -> holdTheSame(old, made))
          .findAny()
          .ifPresent(
              old ->
                  table.indexes.set(
                      last,
                      old.with(
                          keepingReads(old.throughput(), made.throughput()), old.backfilling())));
    }
  }

  private static boolean holdTheSame(IndexDefinition one, IndexDefinition other) {
    return one.name().equals(other.name())
        && one.key().equals(other.key())
        && one.projection() == other.projection()
        && one.nonKeyAttributes().equals(other.nonKeyAttributes());
  }

  private static Throughput keepingReads(Throughput own, Throughput shared) {
    return own.onDemand() == shared.onDemand()
        ? new Throughput(own.onDemand(), own.read(), shared.write())
        : shared;
  }

  private static Stream<ObjectNode> indexesOf(ObjectNode request) {
    return INDEX_LISTS.stream()
        .flatMap(list -> request.path(list).valueStream())
        .filter(JsonNode::isObject)
        .map(ObjectNode.class::cast);
  }
}
