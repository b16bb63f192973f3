package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.L;
import dev.flywheel.protocol.value.AttributeValue.M;
import dev.flywheel.protocol.value.Item;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An attribute, or a place inside one, such as {@code a.b[2]}. The first step is a name. */
public record DocumentPath(List<Step> steps) implements Operand {
  /** One step into a map or a list. */
  public sealed interface Step {}

  /** A top-level attribute, or an entry of a map. */
  public record Name(String name) implements Step {
    @Override
    public String toString() {
      return name;
    }
  }

  /** An element of a list. */
  public record Position(int index) implements Step {
    @Override
    public String toString() {
      return "[" + index + "]";
    }
  }

  public static DocumentPath of(String attribute) {
    return new DocumentPath(List.of(new Name(attribute)));
  }

  /** The top-level attribute in which the path starts. */
  public String attribute() {
    return steps.get(0).toString();
  }

  public boolean isNested() {
    return steps.size() > 1;
  }

  @Override
  public @Nullable AttributeValue evaluate(Item item) {
    AttributeValue value = item.get(attribute());
    for (Step step : steps.subList(1, steps.size())) {
      if (step instanceof Name entry && value instanceof M map) {
        value = map.entries().get(entry.name());
      } else if (step instanceof Position at
          && value instanceof L list
          && at.index() < list.elements().size()) {
        value = list.elements().get(at.index());
      } else {
        return null;
      }
    }
    return value;
  }

  /** The spelling in DynamoDB's messages: {@code [a, b, [2]]}. */
  @Override
  public String toString() {
    return steps.toString();
  }
}
