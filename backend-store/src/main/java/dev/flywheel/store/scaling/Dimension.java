package dev.flywheel.store.scaling;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.IndexDefinition;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.catalog.Throughput;
import dev.flywheel.store.partition.Access;
import dev.flywheel.store.partition.Consumption;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One capacity that can be scaled.
 *
 * @param index a global index's name, or {@link Consumption#TABLE}
 */
record Dimension(String table, String index, Access access) {
  private static final Pattern RESOURCE = Pattern.compile("table/([\\w.-]+)(?:/index/([\\w.-]+))?");
  private static final String[] NAMES = {
    "dynamodb:table:ReadCapacityUnits",
    "dynamodb:table:WriteCapacityUnits",
    "dynamodb:index:ReadCapacityUnits",
    "dynamodb:index:WriteCapacityUnits"
  };

  static Dimension read(Parameters request) {
    requireNamespace(request);
    Matcher resource = RESOURCE.matcher(request.requiredText("ResourceId", 1, 1600));
    request.require("ScalableDimension");
    String name = request.oneOf("ScalableDimension", NAMES);
    request.check();
    if (!resource.matches() || (resource.group(2) != null) != name.contains(":index:")) {
      throw DynamoException.validation(
          "Unsupported service namespace, resource type or scalable dimension");
    }
    return new Dimension(
        resource.group(1),
        Objects.requireNonNullElse(resource.group(2), Consumption.TABLE),
        name.contains("Read") ? Access.READ : Access.WRITE);
  }

  static void requireNamespace(Parameters request) {
    request.require("ServiceNamespace");
    request.oneOf("ServiceNamespace", "dynamodb");
  }

  String resourceId() {
    return "table/" + table + (index.isEmpty() ? "" : "/index/" + index);
  }

  String name() {
    return "dynamodb:" + (index.isEmpty() ? "table:" : "index:") + verb() + "CapacityUnits";
  }

  String verb() {
    return access == Access.READ ? "Read" : "Write";
  }

  /** The three fields by which replies name it. */
  ObjectNode toJson() {
    return Json.object()
        .put("ServiceNamespace", "dynamodb")
        .put("ResourceId", resourceId())
        .put("ScalableDimension", name());
  }

  /** The provisioned units; 0 if the table or the index is absent or on-demand. */
  long capacityIn(Catalog catalog) {
    Table found = catalog.find(table);
    if (found == null || found.definition().throughput().onDemand()) {
      return 0;
    }
    return index.isEmpty()
        ? found.definition().throughput().stated(access)
        : found.definition().indexes().stream()
            .filter(this::names)
            .mapToLong(one -> one.throughput().stated(access))
            .sum();
  }

  void setCapacity(TableDraft draft, long units) {
    if (index.isEmpty()) {
      draft.throughput = with(draft.throughput, units);
    }
    draft.indexes.replaceAll(
        one -> names(one) ? one.with(with(one.throughput(), units), one.backfilling()) : one);
  }

  private boolean names(IndexDefinition one) {
    return one.global() && one.name().equals(index);
  }

  private Throughput with(Throughput old, long units) {
    return new Throughput(
        false,
        access == Access.READ ? units : old.read(),
        access == Access.WRITE ? units : old.write());
  }
}
