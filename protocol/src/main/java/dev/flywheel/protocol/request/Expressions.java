package dev.flywheel.protocol.request;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.ExpressionParser;
import dev.flywheel.protocol.expression.KeyCondition;
import dev.flywheel.protocol.expression.Placeholders;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.expression.Update;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads one request's expressions, or the legacy parameters that stand in their place. */
final class Expressions {
  static final String PROJECTION = "ProjectionExpression";
  static final String CONDITION = "ConditionExpression";
  static final String UPDATE = "UpdateExpression";
  static final String FILTER = "FilterExpression";
  static final String KEY_CONDITION = "KeyConditionExpression";

  private final Parameters request;
  private final Placeholders placeholders;

  /** Takes the names of the operation's expression parameters, and of its legacy ones. */
  Expressions(Parameters request, List<String> modern, List<String> legacy) {
    request.check();
    List<String> modernGiven = given(request, modern);
    List<String> legacyGiven = given(request, legacy);
    if (!request.has(KEY_CONDITION)) {
      // KeyConditions is the one legacy parameter that may go with expressions.
      legacyGiven.remove("KeyConditions");
    }
    if (!modernGiven.isEmpty() && !legacyGiven.isEmpty()) {
      throw DynamoException.validation(
          "Can not use both expression and non-expression parameters in the same request: Non-expression parameters: {%s} Expression parameters: {%s}"
              .formatted(String.join(", ", legacyGiven), String.join(", ", modernGiven)));
    }
    JsonNode names = request.map("ExpressionAttributeNames");
    if (names != null && modernGiven.isEmpty()) {
      throw DynamoException.validation(
          "ExpressionAttributeNames can only be specified when using expressions");
    }
    List<String> valued = new ArrayList<>(modern);
    valued.remove(PROJECTION);
    JsonNode values = valued.isEmpty() ? null : request.map("ExpressionAttributeValues");
    if (values != null && given(request, valued).isEmpty()) {
      throw DynamoException.validation(
          "ExpressionAttributeValues can only be specified when using expressions: %s %s null"
              .formatted(String.join(" and ", valued), valued.size() == 1 ? "is" : "are"));
    }
    this.request = request;
    this.placeholders = new Placeholders(names, values);
  }

  /** The projection of a request that has no other expression. */
  static @Nullable Projection onlyProjection(Parameters request) {
    if (!request.has(PROJECTION)
        && !request.has("AttributesToGet")
        && !request.has("ExpressionAttributeNames")) {
      request.check();
      return null;
    }
    Expressions expressions =
        new Expressions(request, List.of(PROJECTION), List.of("AttributesToGet"));
    Projection projection = expressions.projection();
    expressions.finish();
    return projection;
  }

  /** The condition of a write that has no other expression. */
  static Condition onlyCondition(Parameters request) {
    Expressions expressions =
        new Expressions(request, List.of(CONDITION), List.of("Expected", "ConditionalOperator"));
    Condition condition = expressions.condition();
    expressions.finish();
    return condition;
  }

  @Nullable Projection projection() {
    String text = request.text(PROJECTION);
    return text == null
        ? LegacyParameters.attributesToGet(request)
        : ExpressionParser.projection(text, placeholders);
  }

  Condition condition() {
    return parse(CONDITION, () -> LegacyConditions.expected(request));
  }

  Condition filter(String legacyName) {
    return parse(FILTER, () -> LegacyConditions.filter(request, legacyName));
  }

  KeyCondition keyCondition() {
    return KeyCondition.of(parse(KEY_CONDITION, () -> LegacyConditions.keyConditions(request)));
  }

  Update update() {
    String text = request.text(UPDATE);
    return text == null
        ? LegacyParameters.attributeUpdates(request)
        : ExpressionParser.update(text, placeholders);
  }

  void finish() {
    placeholders.requireAllUsed();
  }

  private Condition parse(String name, Supplier<Condition> legacy) {
    String text = request.text(name);
    return text == null ? legacy.get() : ExpressionParser.condition(name, text, placeholders);
  }

  private static List<String> given(Parameters request, List<String> names) {
    List<String> given = new ArrayList<>();
    for (String name : names) {
      if (request.has(name)) {
        given.add(name);
      }
    }
    return given;
  }
}
