package dev.flywheel.proxy.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An admin request's parameters, from its query or its body. Bad ones throw {@link Refusal}. */
record Arguments(ObjectNode json) {
  static Arguments ofJson(byte[] body) {
    return new Arguments(Json.parseObject(body));
  }

  static Arguments ofQuery(String uri) {
    ObjectNode json = Json.object();
    try {
      new QueryStringDecoder(uri)
          .parameters()
          .forEach((name, values) -> json.put(name, String.join(",", values)));
    } catch (IllegalArgumentException malformed) {
      throw new Refusal(400, "The query is not properly escaped");
    }
    return new Arguments(json);
  }

  /** Refuses all others: with "table" misspelt, a flush would empty the whole cache. */
  void allowOnly(List<String> names) {
    if (!json.properties().stream().allMatch(field -> names.contains(field.getKey()))) {
      throw new Refusal(400, "The only parameters are: " + String.join(", ", names));
    }
  }

  /** Null stands for all tables. */
  @Nullable String table() {
    return name("table");
  }

  /** The name of a table or an index, if the parameter is given. */
  @Nullable String name(String parameter) {
    JsonNode name = json.get(parameter);
    if (name != null && !(name.isTextual() && name.asText().matches("[\\w.-]{1,255}"))) {
      throw new Refusal(
          400,
          (parameter.equals("table") ? "A table" : "An index")
              + "'s name takes letters, digits and _ . -");
    }
    return name == null ? null : name.asText();
  }

  boolean flag(String name) {
    if (!json.path(name).isBoolean()) {
      throw new Refusal(400, name + " must be true or false");
    }
    return json.path(name).booleanValue();
  }

  long number(String name, long least, long most, long otherwise) {
    if (!json.has(name)) {
      return otherwise;
    }
    String text = json.path(name).asText();
    long number = text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
    if (number < least || number > most) {
      throw new Refusal(400, name + " must be a whole number from " + least + " to " + most);
    }
    return number;
  }

  /** Of money, with or without a dollar sign. */
  double amount(String name, double otherwise) {
    if (!json.has(name)) {
      return otherwise;
    }
    String text = json.path(name).asText().strip().replaceFirst("^\\$", "");
    if (!text.matches("\\d{1,6}(\\.\\d{0,9})?|\\.\\d{1,9}")) {
      throw new Refusal(400, name + " must be a number with a point and no comma, such as 0.125");
    }
    return Double.parseDouble(text);
  }
}
