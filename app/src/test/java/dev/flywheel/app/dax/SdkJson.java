package dev.flywheel.app.dax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.SdkField;
import software.amazon.awssdk.core.SdkPojo;
import software.amazon.awssdk.core.traits.ListTrait;
import software.amazon.awssdk.core.traits.MapTrait;
import software.amazon.awssdk.core.util.SdkAutoConstructList;
import software.amazon.awssdk.core.util.SdkAutoConstructMap;
import software.amazon.awssdk.utils.builder.Buildable;

/** Converts between DynamoDB's JSON and the objects of version 2 of the Java SDK. */
final class SdkJson {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private SdkJson() {}

  static Object build(SdkPojo builder, JsonNode json) {
    for (SdkField<?> field : builder.sdkFields()) {
      if (json.has(field.locationName())) {
        field.set(builder, read(field, json.get(field.locationName())));
      }
    }
    return ((Buildable) builder).build();
  }

  static JsonNode toJson(Object value) {
    ObjectNode object = Json.object();
    if (value instanceof SdkPojo pojo) {
      for (SdkField<?> field : pojo.sdkFields()) {
        Object member = field.getValueOrDefault(pojo);
        if (member != null
            && !(member instanceof SdkAutoConstructList || member instanceof SdkAutoConstructMap)) {
          object.set(field.locationName(), toJson(member));
        }
      }
      return object;
    }
    if (value instanceof Map<?, ?> map) {
      map.forEach((name, member) -> object.set((String) name, toJson(member)));
      return object;
    }
    if (value instanceof List<?> list) {
      return Json.array().addAll(list.stream().map(SdkJson::toJson).toList());
    }
    return MAPPER.valueToTree(
        value instanceof SdkBytes bytes
            ? Base64.getEncoder().encodeToString(bytes.asByteArray())
            : value);
  }

  private static Object read(SdkField<?> field, JsonNode json) {
    Class<?> type = field.marshallingType().getTargetClass();
    if (type == SdkPojo.class) {
      return build(field.constructor().get(), json);
    }
    if (type == List.class) {
      return json.valueStream()
          .map(element -> read(field.getTrait(ListTrait.class).memberFieldInfo(), element))
          .toList();
    }
    if (type == Map.class) {
      Map<String, Object> map = new LinkedHashMap<>();
      json.forEachEntry(
          (name, member) ->
              map.put(name, read(field.getTrait(MapTrait.class).valueFieldInfo(), member)));
      return map;
    }
    return type == SdkBytes.class
        ? SdkBytes.fromByteArray(Base64.getDecoder().decode(json.asText()))
        : MAPPER.convertValue(json, type);
  }
}
