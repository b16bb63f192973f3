package dev.flywheel.proxy.dax.codec;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.capacity.ConsumedCapacity;
import dev.flywheel.protocol.result.Result;
import dev.flywheel.protocol.value.ValueJson;
import java.io.IOException;
import java.util.List;

/** Writes what a reply says of the capacity consumed, and of the sizes of item collections. */
final class Usage {
  static final String METRICS = "ItemCollectionMetrics";

  private static final List<String> UNITS =
      List.of("CapacityUnits", "ReadCapacityUnits", "WriteCapacityUnits");
  private static final List<String> INDEXES =
      List.of("GlobalSecondaryIndexes", "LocalSecondaryIndexes");

  // The numbers of a transaction's fields. Those of UNITS and INDEXES run on from their first.
  private static final int FIRST_UNITS = 1;
  private static final int TABLE_NAME = 4;
  private static final int TABLE = 5;
  private static final int FIRST_INDEXES = 6;

  private Usage() {}

  static void capacity(Encoder outer, JsonNode capacity) throws IOException {
    outer.wrapped(
        to -> {
          to.text(capacity.path("TableName").asText());
          to.out.writeNumber(ConsumedCapacity.units(capacity));
          if (capacity.has("Table")) {
            to.out.writeNumber(ConsumedCapacity.units(capacity.get("Table")));
          } else {
            to.out.writeNull();
          }
          for (String kind : INDEXES) {
            if (capacity.has(kind)) {
              to.map(
                  capacity.get(kind).properties(),
                  index -> to.out.writeNumber(ConsumedCapacity.units(index.getValue())));
            } else {
              to.out.writeNull();
            }
          }
        });
  }

  /** A transaction's figures for a table, or for one part of it. */
  static void transactionCapacity(Encoder to, JsonNode capacity) throws IOException {
    to.out.writeStartObject();
    for (int i = 0; i < UNITS.size(); i++) {
      if (capacity.has(UNITS.get(i))) {
        to.out.writeFieldId(FIRST_UNITS + (long) i);
        to.out.writeNumber(capacity.get(UNITS.get(i)).asDouble());
      }
    }
    if (capacity.has("TableName")) {
      to.out.writeFieldId(TABLE_NAME);
      to.text(capacity.get("TableName").asText());
    }
    if (capacity.has("Table")) {
      to.out.writeFieldId(TABLE);
      transactionCapacity(to, capacity.get("Table"));
    }
    for (int i = 0; i < INDEXES.size(); i++) {
      if (capacity.has(INDEXES.get(i))) {
        to.out.writeFieldId(FIRST_INDEXES + (long) i);
        to.map(
            capacity.get(INDEXES.get(i)).properties(),
            index -> transactionCapacity(to, index.getValue()));
      }
    }
    to.out.writeEndObject();
  }

  static void metrics(Encoder outer, JsonNode metrics) throws IOException {
    outer.wrapped(
        to -> {
          to.value(ValueJson.read(metrics.path("ItemCollectionKey").values().next()));
          to.out.writeNumber(metrics.path("SizeEstimateRangeGB").path(0).asDouble());
          to.out.writeNumber(metrics.path("SizeEstimateRangeGB").path(1).asDouble());
        });
  }

  static void metricsByTable(Encoder to, Result result) throws IOException {
    to.map(
        result.fields().path(METRICS).properties(),
        table -> to.array(table.getValue().valueStream().toList(), one -> metrics(to, one)));
  }
}
