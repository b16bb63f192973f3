package dev.flywheel.protocol.result;

import dev.flywheel.protocol.json.JsonBytes;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Utf8;
import java.util.Map;

/** Writes attribute values in canonical form, and measures them as {@link ValueSizes} would. */
final class ValueWriter {
  private ValueWriter() {}

  /** Returns the value's size. */
  static int write(AttributeValue value, JsonBytes out) {
    out.append('{').field(value.type().name());
    int size;
    if (value instanceof Scalar scalar) {
      size = scalar(scalar, out);
    } else if (value instanceof AttributeValue.M map) {
      size = ValueSizes.LIST_OR_MAP;
      out.append('{');
      for (Map.Entry<String, AttributeValue> entry : map.entries().entrySet()) {
        size +=
            Utf8.length(entry.getKey()) + 1 + write(entry.getValue(), out.field(entry.getKey()));
      }
      out.append('}');
    } else if (value instanceof AttributeValue.L list) {
      size = ValueSizes.LIST_OR_MAP;
      out.append('[');
      for (AttributeValue element : list.elements()) {
        size += 1 + write(element, out.comma());
      }
      out.append(']');
    } else if (value instanceof AttributeValue.ScalarSet set) {
      size = 0;
      out.append('[');
      for (Scalar member : set.members()) {
        size += scalar(member, out.comma());
      }
      out.append(']');
    } else {
      size = 1;
      out.append(!(value instanceof AttributeValue.Bool bool) || bool.value());
    }
    out.append('}');
    return size;
  }

  private static int scalar(Scalar value, JsonBytes out) {
    String text = value.text();
    int bytes = out.string(text);
    return value instanceof AttributeValue.S
        ? bytes
        : ValueSizes.ofScalar(value.type().name().charAt(0), text);
  }
}
