package dev.flywheel.store.format;

import com.amazon.ion.IonException;
import com.amazon.ion.IonReader;
import com.amazon.ion.IonType;
import com.amazon.ion.SpanProvider;
import com.amazon.ion.TextSpan;
import com.amazon.ion.system.IonReaderBuilder;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ItemLimits;
import dev.flywheel.protocol.value.Numbers;
import dev.flywheel.protocol.value.ValueJson;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ion, as text or binary: a run of {@code {Item:{...}}}. In a binary file an item's number stands
 * for its line.
 */
final class IonItems implements ItemSource {
  private final IonReader in;
  private long line;

  IonItems(InputStream file) throws IOException {
    try {
      in = IonReaderBuilder.standard().build(file);
    } catch (IonException malformed) {
      throw notIon(malformed);
    }
  }

  @Override
  public @Nullable Item next() throws IOException {
    try {
      while (in.getDepth() > 0) {
        in.stepOut();
      }
      line++;
      if (in.next() == null) {
        return null;
      }
      SpanProvider spans = in.asFacet(SpanProvider.class);
      TextSpan span = spans == null ? null : spans.currentSpan().asFacet(TextSpan.class);
      line = span == null ? line : span.getStartLine();
      if (in.getType() == IonType.STRUCT && !in.isNullValue()) {
        for (in.stepIn(); in.next() != null; ) {
          if ("Item".equals(in.getFieldName()) && read(0) instanceof AttributeValue.M item) {
            return new Item(item.entries());
          }
        }
      }
      throw DynamoException.validation("it is not of the form {Item:{...}}");
    } catch (IonException | NumberFormatException malformed) {
      throw notIon(malformed);
    }
  }

  @Override
  public long line() {
    return line;
  }

  private AttributeValue read(int depth) {
    ItemLimits.checkDepth(depth);
    if (in.isNullValue()) {
      return new AttributeValue.Null();
    }
    return switch (in.getType()) {
      case STRING -> ValueJson.readScalar(AttributeType.S, in.stringValue());
      case INT -> Numbers.parse(in.bigIntegerValue().toString());
      case DECIMAL -> Numbers.parse(in.bigDecimalValue().toString());
      case BLOB -> new AttributeValue.B(in.newBytes());
      case BOOL -> new AttributeValue.Bool(in.booleanValue());
      case STRUCT -> {
        Map<String, AttributeValue> entries = new LinkedHashMap<>();
        for (in.stepIn(); in.next() != null; ) {
          if (entries.put(in.getFieldName(), read(depth + 1)) != null) {
            throw DynamoException.validation("a struct repeats a name");
          }
        }
        in.stepOut();
        yield new AttributeValue.M(entries);
      }
      case LIST -> readList(depth);
      default ->
          throw DynamoException.validation(
              "DynamoDB has no type for Ion's " + in.getType().name().toLowerCase(Locale.ROOT));
    };
  }

  private AttributeValue readList(int depth) {
    List<String> annotations = List.of(in.getTypeAnnotations());
    Optional<AttributeType> set =
        Stream.of(AttributeType.SS, AttributeType.NS, AttributeType.BS)
            .filter(type -> annotations.contains(ExportLines.annotationOf(type)))
            .findAny();
    List<AttributeValue> elements = new ArrayList<>();
    for (in.stepIn(); in.next() != null; ) {
      elements.add(read(set.isPresent() ? depth : depth + 1));
      if (elements.size() > Item.MAX_SIZE) {
        throw DynamoException.validation("Item size has exceeded the maximum allowed size");
      }
    }
    in.stepOut();
    if (set.isEmpty()) {
      return new AttributeValue.L(elements);
    }
    Set<Scalar> members = new LinkedHashSet<>();
    for (AttributeValue element : elements) {
      if (!(element instanceof Scalar member)
          || !set.get().name().startsWith(member.type().name())
          || !members.add(member)) {
        throw DynamoException.validation("a set repeats a member, or has one of another type");
      }
    }
    if (members.isEmpty()) {
      throw DynamoException.validation("a set is empty");
    }
    return new AttributeValue.ScalarSet(set.get(), members);
  }

  /** Ion's own message may quote the item. */
  private static IOException notIon(RuntimeException fault) {
    return fault.getCause() instanceof IOException cause
        ? cause
        : new IOException("it is not valid Ion", fault);
  }
}
