package dev.flywheel.protocol.request;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.Operand;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.expression.Update;
import dev.flywheel.protocol.expression.UpdateAction;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.L;
import dev.flywheel.protocol.value.AttributeValue.N;
import dev.flywheel.protocol.value.AttributeValue.ScalarSet;
import dev.flywheel.protocol.value.ItemLimits;
import dev.flywheel.protocol.value.ValueJson;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Translates {@code AttributesToGet} and {@code AttributeUpdates} into expression trees. */
final class LegacyParameters {
  private LegacyParameters() {}

  static @Nullable Projection attributesToGet(Parameters request) {
    List<String> names = request.texts("AttributesToGet", 1, Integer.MAX_VALUE);
    request.check();
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(name)) {
        throw DynamoException.invalidParameter("Duplicate value in attribute name: " + name);
      }
    }
    return names.isEmpty()
        ? null
        : new Projection(names.stream().map(LegacyParameters::path).toList());
  }

  static Update attributeUpdates(Parameters request) {
    List<UpdateAction> actions = new ArrayList<>();
    request
        .structuresByKey("AttributeUpdates")
        .forEach((name, update) -> actions.add(action(path(name), update)));
    return new Update(actions);
  }

  /** Legacy parameters name only top-level attributes, so a dot is part of the name. */
  static DocumentPath path(String name) {
    return DocumentPath.of(ItemLimits.checkName(name));
  }

  private static UpdateAction action(DocumentPath path, Parameters update) {
    String action = update.has("Action") ? update.oneOf("Action", "ADD", "PUT", "DELETE") : "PUT";
    update.check();
    if (!update.has("Value")) {
      if (!action.equals("DELETE")) {
        throw DynamoException.invalidParameter(
            "Only DELETE action is allowed when no attribute value is specified");
      }
      return new UpdateAction.Remove(path);
    }
    AttributeValue value = ValueJson.read(update.json().get("Value"));
    if (action.equals("PUT")) {
      return new UpdateAction.Assign(path, new Operand.Literal(value));
    }
    if (action.equals("DELETE")) {
      if (!(value instanceof ScalarSet)) {
        throw DynamoException.invalidParameter(
            "DELETE action with value is not supported for the type " + value.type());
      }
      return new UpdateAction.Legacy(new UpdateAction.Delete(path, value), value.type());
    }
    if (!(value instanceof ScalarSet || value instanceof N || value instanceof L)) {
      throw DynamoException.invalidParameter(
          "ADD action is not supported for the type " + value.type());
    }
    return new UpdateAction.Legacy(new UpdateAction.Add(path, value), value.type());
  }
}
