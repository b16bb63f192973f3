package dev.flywheel.store.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazon.ion.IonType;
import com.amazon.ion.IonWriter;
import com.amazon.ion.system.IonTextWriterBuilder;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The lines of an export's data files, without their line breaks. */
public final class ExportLines {
  private static final IonTextWriterBuilder ION =
      IonTextWriterBuilder.standard().withCharset(IonTextWriterBuilder.UTF8).immutable();

  private ExportLines() {}

  public static byte[] ofItem(Format format, Item item) {
    return format == Format.ION
        ? ion("Item", item)
        : Json.bytes(Json.object().set("Item", ValueJson.write(item)));
  }

  /** A line of an incremental export. An image that is null is left out. */
  public static byte[] ofChange(
      Format format, long micros, Item key, @Nullable Item before, @Nullable Item after) {
    Map<String, Item> parts = new LinkedHashMap<>();
    parts.put(
        "Metadata",
        new Item(Map.of("WriteTimestampMicros", new AttributeValue.N(BigDecimal.valueOf(micros)))));
    parts.put("Keys", key);
    if (before != null) {
      parts.put("OldImage", before);
    }
    if (after != null) {
      parts.put("NewImage", after);
    }
    if (format == Format.ION) {
      Map<String, AttributeValue> record = new LinkedHashMap<>();
      parts.forEach((name, part) -> record.put(name, new AttributeValue.M(part.attributes())));
      return ion("Record", new Item(record));
    }
    ObjectNode json = Json.object();
    parts.forEach((name, part) -> json.set(name, ValueJson.write(part)));
    return Json.bytes(json);
  }

  /** What makes a list a set in Ion. */
  static String annotationOf(AttributeType set) {
    return "$dynamodb_" + set;
  }

  private static byte[] ion(String name, Item content) {
    StringBuilder line = new StringBuilder("$ion_1_0 ");
    try (IonWriter out = ION.build(line)) {
      write(out, new AttributeValue.M(Map.of(name, new AttributeValue.M(content.attributes()))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return line.toString().getBytes(UTF_8);
  }

  private static void write(IonWriter out, AttributeValue value) throws IOException {
    if (value instanceof AttributeValue.S text) {
      out.writeString(text.value());
    } else if (value instanceof AttributeValue.N number) {
      out.writeDecimal(number.value());
    } else if (value instanceof AttributeValue.B binary) {
      out.writeBlob(binary.bytes());
    } else if (value instanceof AttributeValue.Bool bool) {
      out.writeBool(bool.value());
    } else if (value instanceof AttributeValue.M map) {
      out.stepIn(IonType.STRUCT);
      for (Map.Entry<String, AttributeValue> entry : map.entries().entrySet()) {
        out.setFieldName(entry.getKey());
        write(out, entry.getValue());
      }
      out.stepOut();
    } else if (value instanceof AttributeValue.L list) {
      writeList(out, list.elements());
    } else if (value instanceof AttributeValue.ScalarSet set) {
      out.setTypeAnnotations(annotationOf(set.type()));
      writeList(out, set.members());
    } else {
      out.writeNull();
    }
  }

  private static void writeList(IonWriter out, Collection<? extends AttributeValue> elements)
      throws IOException {
    out.stepIn(IonType.LIST);
    for (AttributeValue element : elements) {
      write(out, element);
    }
    out.stepOut();
  }
}
