package dev.flywheel.protocol.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.value.AttributeType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a proxy must know of a table, as DescribeTable tells it. Two are equal unless the table was
 * re-created or altered in a way that matters to a cache.
 *
 * @param id differs between a table and its re-creation
 * @param stream the enabled stream, if any
 */
public record TableSchema(
    String name,
    String arn,
    String id,
    KeySchema key,
    Map<String, Index> indexes,
    @Nullable Stream stream) {

  /**
   * A secondary index.
   *
   * @param active false while it is being built or dropped
   * @param nonKeyAttributes what its rows hold besides the keys; null if they hold everything
   */
  public record Index(
      String name,
      KeySchema key,
      boolean global,
      boolean active,
      @Nullable Set<String> nonKeyAttributes) {}

  /** A table's stream, with its {@code StreamViewType}. */
  public record Stream(String arn, String viewType) {}

  /**
   * Reads a {@code TableDescription}.
   *
   * @throws IllegalArgumentException if it lacks a key schema or its attributes' types
   */
  public static TableSchema from(JsonNode table) {
    Map<String, AttributeType> types = new HashMap<>();
    for (JsonNode definition : table.path("AttributeDefinitions")) {
      types.put(
          definition.path("AttributeName").asText(),
          AttributeType.valueOf(definition.path("AttributeType").asText()));
    }
    Map<String, Index> indexes = new HashMap<>();
    for (boolean global : new boolean[] {false, true}) {
      for (JsonNode index :
          table.path(global ? "GlobalSecondaryIndexes" : "LocalSecondaryIndexes")) {
        String name = index.path("IndexName").asText();
        boolean active = index.path("IndexStatus").asText("ACTIVE").matches("ACTIVE|UPDATING");
        indexes.put(
            name,
            new Index(
                name,
                keySchema(index, types),
                global,
                active,
                nonKeyAttributes(index.path("Projection"))));
      }
    }
    JsonNode stream = table.path("StreamSpecification");
    return new TableSchema(
        table.path("TableName").asText(),
        table.path("TableArn").asText(),
        table.path("TableId").asText(table.path("CreationDateTime").asText()),
        keySchema(table, types),
        Map.copyOf(indexes),
        stream.path("StreamEnabled").asBoolean() && table.hasNonNull("LatestStreamArn")
            ? new Stream(
                table.path("LatestStreamArn").asText(), stream.path("StreamViewType").asText())
            : null);
  }

  private static @Nullable Set<String> nonKeyAttributes(JsonNode projection) {
    return projection.path("ProjectionType").asText("ALL").equals("ALL")
        ? null
        : projection
            .path("NonKeyAttributes")
            .valueStream()
            .map(JsonNode::asText)
            .collect(Collectors.toUnmodifiableSet());
  }

  private static KeySchema keySchema(JsonNode owner, Map<String, AttributeType> types) {
    List<KeyAttribute> partition = new ArrayList<>();
    List<KeyAttribute> sort = new ArrayList<>();
    for (JsonNode element : owner.path("KeySchema")) {
      String name = element.path("AttributeName").asText();
      AttributeType type = types.get(name);
      if (type == null) {
        throw new IllegalArgumentException("a key attribute has no definition");
      }
      boolean hash = element.path("KeyType").asText().equals("HASH");
      (hash ? partition : sort).add(new KeyAttribute(name, type));
    }
    if (partition.isEmpty()) {
      throw new IllegalArgumentException("there is no partition key");
    }
    return new KeySchema(List.copyOf(partition), List.copyOf(sort));
  }
}
