package dev.flywheel.store.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.B;
import dev.flywheel.protocol.value.AttributeValue.Bool;
import dev.flywheel.protocol.value.AttributeValue.L;
import dev.flywheel.protocol.value.AttributeValue.M;
import dev.flywheel.protocol.value.AttributeValue.N;
import dev.flywheel.protocol.value.AttributeValue.Null;
import dev.flywheel.protocol.value.AttributeValue.S;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.AttributeValue.ScalarSet;
import dev.flywheel.protocol.value.Item;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An item's stored form, which is part of the format. */
public final class ItemCodec {
  /** A type is stored as its position here. */
  private static final List<AttributeType> TYPES =
      Stream.of("S", "N", "B", "BOOL", "NULL", "L", "M", "SS", "NS", "BS")
          .map(AttributeType::valueOf)
          .toList();

  private ByteBuffer out = ByteBuffer.allocate(256);

  private ItemCodec() {}

  public static byte[] encode(Item item) {
    ItemCodec codec = new ItemCodec();
    codec.writeEntries(item.attributes());
    return Arrays.copyOf(codec.out.array(), codec.out.position());
  }

  public static Item decode(byte[] bytes) {
    return read(ByteBuffer.wrap(bytes));
  }

  /** Reads one item, and leaves the buffer after it. */
  public static Item read(ByteBuffer in) {
    Map<String, AttributeValue> entries = new LinkedHashMap<>();
    for (int left = readCount(in); left > 0; left--) {
      entries.put(readText(in), readValue(in));
    }
    return new Item(entries);
  }

  private void writeEntries(Map<String, AttributeValue> entries) {
    writeCount(entries.size());
    entries.forEach(
        (name, value) -> {
          writeBytes(name.getBytes(UTF_8));
          writeValue(value);
        });
  }

  private void writeValue(AttributeValue value) {
    writeCount(TYPES.indexOf(value.type()));
    if (value instanceof Scalar scalar) {
      writeScalar(scalar);
    } else if (value instanceof Bool bool) {
      writeCount(bool.value() ? 1 : 0);
    } else if (value instanceof M map) {
      writeEntries(map.entries());
    } else if (value instanceof L list) {
      writeCount(list.elements().size());
      list.elements().forEach(this::writeValue);
    } else if (value instanceof ScalarSet set) {
      writeCount(set.members().size());
      set.members().forEach(this::writeScalar);
    }
  }

  private void writeScalar(Scalar value) {
    if (value instanceof B binary) {
      writeBytes(binary.bytes());
    } else {
      writeBytes((value instanceof N n ? n.value().toString() : value.text()).getBytes(UTF_8));
    }
  }

  private void writeBytes(byte[] bytes) {
    writeCount(bytes.length);
    room(bytes.length).put(bytes);
  }

  /** Seven bits a byte, the lowest first. */
  private void writeCount(int count) {
    for (; count >= 0x80; count >>= 7) {
      room(1).put((byte) (count | 0x80));
    }
    room(1).put((byte) count);
  }

  private ByteBuffer room(int bytes) {
    if (out.remaining() < bytes) {
      out = ByteBuffer.allocate(2 * out.capacity() + bytes).put(out.flip());
    }
    return out;
  }

  private static AttributeValue readValue(ByteBuffer in) {
    AttributeType type = TYPES.get(readCount(in));
    return switch (type) {
      case S, N, B -> readScalar(type, in);
      case BOOL -> new Bool(readCount(in) == 1);
      case NULL -> new Null();
      case M -> new M(read(in).attributes());
      case L -> new L(readInto(new ArrayList<>(), in, () -> readValue(in)));
      case SS, NS, BS ->
          new ScalarSet(type, readInto(new LinkedHashSet<>(), in, () -> readScalar(type, in)));
    };
  }

  private static <T, C extends Collection<T>> C readInto(C all, ByteBuffer in, Supplier<T> one) {
    for (int left = readCount(in); left > 0; left--) {
      all.add(one.get());
    }
    return all;
  }

  private static Scalar readScalar(AttributeType type, ByteBuffer in) {
    return switch (type) {
      case S, SS -> new S(readText(in));
      case N, NS -> new N(new BigDecimal(readText(in)));
      default -> new B(readBytes(in));
    };
  }

  private static String readText(ByteBuffer in) {
    return new String(readBytes(in), UTF_8);
  }

  private static byte[] readBytes(ByteBuffer in) {
    byte[] bytes = new byte[readCount(in)];
    in.get(bytes);
    return bytes;
  }

  private static int readCount(ByteBuffer in) {
    int count = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      count |= (next & 0x7F) << shift;
      if (next >= 0) {
        return count;
      }
    }
  }
}
