package dev.flywheel.store.table;

import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.store.catalog.IndexDefinition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request's {@code AttributeDefinitions}, which give key schemas their types. */
final class KeyDefinitions {
  /** A {@code KeySchema}'s element. */
  record Element(String name, boolean hash) {}

  private static final int MAX_KEY_PART = 4;

  private final Map<String, AttributeType> types = new LinkedHashMap<>();
  private final Set<String> used = new HashSet<>();
  private @Nullable String repeated;

  /** Notes broken constraints in the request. */
  KeyDefinitions(Parameters request) {
    for (Parameters definition : request.structures("AttributeDefinitions", 0, 1000)) {
      String name = definition.requiredText("AttributeName", 1, 255);
      definition.require("AttributeType");
      String type = definition.oneOf("AttributeType", "B", "N", "S");
      if (types.put(name, type.matches("[BNS]") ? AttributeType.valueOf(type) : AttributeType.S)
          != null) {
        repeated = name;
      }
    }
  }

  /** Reads the {@code KeySchema} of a table or an index, and notes broken constraints. */
  static List<Element> elements(Parameters owner, boolean globalIndex) {
    owner.require("KeySchema");
    List<Element> elements = new ArrayList<>();
    for (Parameters element : owner.structures("KeySchema", 1, 1000)) {
      String name = element.requiredText("AttributeName", 1, 255);
      element.require("KeyType");
      elements.add(new Element(name, element.oneOf("KeyType", "HASH", "RANGE").equals("HASH")));
    }
    int max = globalIndex ? 2 * MAX_KEY_PART : 2;
    if (elements.size() > max) {
      List<String> shown =
          elements.stream()
              .map(
                  e ->
                      "KeySchemaElement(attributeName=%s, keyType=%s)"
                          .formatted(e.name, e.hash ? "HASH" : "RANGE"))
              .toList();
      owner.violate(
          "'" + shown + "' ", "keySchema", "Member must have length less than or equal to " + max);
    }
    return elements;
  }

  Map<String, AttributeType> types() {
    return types;
  }

  /** DynamoDB ignores a new type for a key of the table, and refuses one for a key of an index. */
  void keepTypes(KeySchema tableKey, Map<String, AttributeType> inUse) {
    types.replaceAll(
        (name, declared) -> {
          AttributeType type = inUse.getOrDefault(name, declared);
          if (type != declared && !tableKey.has(name)) {
            throw DynamoException.invalidParameter(
                "Attribute %s is defined as type %s, but an index has it as type %s"
                    .formatted(name, declared, type));
          }
          return type;
        });
  }

  KeySchema resolve(List<Element> elements, boolean globalIndex) {
    if (repeated != null) {
      throw DynamoException.invalidParameter(
          "Duplicate AttributeName in AttributeDefinitions: " + repeated);
    }
    List<String> names = elements.stream().map(Element::name).toList();
    if (!types.keySet().containsAll(names)) {
      throw DynamoException.invalidParameter(
          "Some index key attributes are not defined in AttributeDefinitions. Keys: %s, AttributeDefinitions: %s"
              .formatted(names, types.keySet()));
    }
    if (new HashSet<>(names).size() < names.size()) {
      throw DynamoException.validation(
          "Both the Hash Key and the Range Key element in the KeySchema have the same name");
    }
    if (!elements.get(0).hash()) {
      throw DynamoException.validation(
          "Invalid KeySchema: The first KeySchemaElement is not a HASH key type");
    }
    List<KeyAttribute> partition = new ArrayList<>();
    List<KeyAttribute> sort = new ArrayList<>();
    for (Element element : elements) {
      if (element.hash() && !partition.isEmpty() && (!globalIndex || !sort.isEmpty())) {
        throw DynamoException.validation(
            globalIndex
                ? "Invalid KeySchema: All HASH key attributes must precede the RANGE key attributes"
                : "Invalid KeySchema: The second KeySchemaElement is not a RANGE key type");
      }
      (element.hash() ? partition : sort)
          .add(new KeyAttribute(element.name(), requireNonNull(types.get(element.name()))));
    }
    if (partition.size() > MAX_KEY_PART || sort.size() > MAX_KEY_PART) {
      throw DynamoException.validation(
          "Invalid KeySchema: An index can have at most 4 HASH and 4 RANGE key attributes");
    }
    used.addAll(names);
    return new KeySchema(List.copyOf(partition), List.copyOf(sort));
  }

  void requireAllUsed(boolean hasIndexes) {
    if (used.size() < types.size()) {
      throw DynamoException.invalidParameter(
          hasIndexes
              ? "Some AttributeDefinitions are not used. AttributeDefinitions: %s, keys used: %s"
                  .formatted(types.keySet(), new TreeSet<>(used))
              : "Number of attributes in KeySchema does not exactly match number of attributes defined in AttributeDefinitions");
    }
  }

  /** The attributes of all of a table's keys, by name. */
  static SortedMap<String, AttributeType> inUse(KeySchema tableKey, List<IndexDefinition> indexes) {
    SortedMap<String, AttributeType> all = new TreeMap<>();
    Stream.concat(Stream.of(tableKey), indexes.stream().map(IndexDefinition::key))
        .flatMap(key -> key.attributes().stream())
        .forEach(attribute -> all.put(attribute.name(), attribute.type()));
    return all;
  }
}
