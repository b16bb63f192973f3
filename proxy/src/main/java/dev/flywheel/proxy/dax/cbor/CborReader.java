package dev.flywheel.proxy.dax.cbor;

import static dev.flywheel.proxy.dax.cbor.MalformedException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.flywheel.protocol.memory.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads values from bytes that have all arrived, or throws {@link MalformedException}. */
public final class CborReader {
  /** An expression of 300 operators, the most that DynamoDB takes, can be as deep. */
  private static final int MAX_DEPTH = 320;

  /** The heap that a value takes here, and as the JSON that it becomes. */
  private static final int HEAP_PER_VALUE = 448;

  /** Far beyond any of DynamoDB's numbers, and small enough for quick arithmetic. */
  private static final int MAX_BIGNUM_BYTES = 1024;

  private static final int MAX_EXPONENT = 1_000_000;

  private static final int BIGNUM = 2;
  private static final int NEGATIVE_BIGNUM = 3;
  private static final int DECIMAL = 4;

  private final ByteBuf in;
  private final MemoryBudget.Share room;

  /** It takes room as it reads, since one byte can be a value of its own. */
  public CborReader(byte[] bytes, MemoryBudget.Share room) {
    this.in = Unpooled.wrappedBuffer(bytes);
    this.room = room;
  }

  /** The text of these bytes, which must be UTF-8. */
  public static String text(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException notUtf8) {
      throw new MalformedException("text is not in UTF-8");
    }
  }

  public Cbor next() {
    return read(0);
  }

  /** The next value, after which nothing may follow. */
  public Cbor last() {
    Cbor value = next();
    require(!in.isReadable(), "bytes follow the last value");
    return value;
  }

  public List<Cbor> remainingValues() {
    List<Cbor> values = new ArrayList<>();
    while (in.isReadable()) {
      values.add(next());
    }
    return values;
  }

  public byte[] remainingBytes() {
    return take(in.readableBytes());
  }

  private Cbor read(int depth) {
    require(depth < MAX_DEPTH, "values are nested too deeply");
    room.take(HEAP_PER_VALUE);
    int first = peek();
    require(in.isReadable(Heads.length(first)), "a value is cut off");
    long argument = Heads.argument(in, in.readerIndex());
    in.skipBytes(Heads.length(first));
    return switch (Heads.major(first)) {
      case Heads.UNSIGNED -> number(unsigned(argument));
      case Heads.NEGATIVE -> number(unsigned(argument).not());
      case Heads.BYTES -> new Cbor.Bytes(string(first, argument, depth));
      case Heads.TEXT -> new Cbor.Text(text(string(first, argument, depth)));
      case Heads.ARRAY -> {
        List<Cbor> elements = new ArrayList<>();
        while (goesOn(first, argument, elements.size())) {
          elements.add(read(depth + 1));
        }
        yield new Cbor.Array(elements);
      }
      case Heads.MAP -> {
        List<Map.Entry<Cbor, Cbor>> entries = new ArrayList<>();
        while (goesOn(first, argument, entries.size())) {
          entries.add(Map.entry(read(depth + 1), read(depth + 1)));
        }
        yield new Cbor.Pairs(entries);
      }
      case Heads.TAG -> tagged(argument, read(depth + 1));
      default -> simple(first, argument);
    };
  }

  private boolean goesOn(int first, long count, int read) {
    if (!Heads.isIndefinite(first)) {
      return read != count;
    }
    if (peek() == Heads.BREAK) {
      in.skipBytes(1);
      return false;
    }
    return true;
  }

  private byte[] string(int first, long length, int depth) {
    if (!Heads.isIndefinite(first)) {
      return take(length);
    }
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    while (goesOn(first, 0, 0)) {
      require(
          Heads.major(peek()) == Heads.major(first) && !Heads.isIndefinite(peek()),
          "a string has a part of another kind");
      Cbor part = read(depth + 1);
      whole.writeBytes(
          part instanceof Cbor.Text text ? text.value().getBytes(UTF_8) : part.asBytes());
    }
    return whole.toByteArray();
  }

  private int peek() {
    require(in.isReadable(), "a value is cut off");
    return in.getUnsignedByte(in.readerIndex());
  }

  private byte[] take(long length) {
    require(length >= 0 && length <= in.readableBytes(), "a string is cut off");
    room.take(length);
    byte[] bytes = new byte[(int) length];
    in.readBytes(bytes);
    return bytes;
  }

  private static Cbor tagged(long tag, Cbor value) {
    if (tag == BIGNUM || tag == NEGATIVE_BIGNUM) {
      require(value.asBytes().length <= MAX_BIGNUM_BYTES, "a number is too long");
      BigInteger magnitude = new BigInteger(1, value.asBytes());
      return number(tag == BIGNUM ? magnitude : magnitude.not());
    }
    if (tag != DECIMAL) {
      return new Cbor.Tagged(tag, value);
    }
    List<Cbor> parts = value.asList(2);
    if (!(parts.get(1) instanceof Cbor.Numeric digits) || digits.value().scale() != 0) {
      throw new MalformedException("a decimal's digits are not an integer");
    }
    // Within these bounds too, such a number is refused as too large or too small.
    long exponent = Math.max(-MAX_EXPONENT, Math.min(MAX_EXPONENT, parts.get(0).asLong()));
    return new Cbor.Numeric(digits.value().scaleByPowerOfTen((int) exponent));
  }

  private static Cbor simple(int first, long argument) {
    return switch (first) {
      case 0xf4, 0xf5 -> new Cbor.Bool(first == 0xf5);
      case 0xf6 -> new Cbor.Null();
      case 0xfb -> {
        // JavaScript's clients send 0.1 so. Java 17's own spelling is not always the shortest.
        double value = Double.longBitsToDouble(argument);
        require(Double.isFinite(value), "a number is not finite");
        yield new Cbor.Numeric(new BigDecimal(NumberOutput.toString(value, true)));
      }
      default -> throw new MalformedException("a value is of a kind that DAX does not use");
    };
  }

  private static Cbor number(BigInteger value) {
    return new Cbor.Numeric(new BigDecimal(value));
  }

  private static BigInteger unsigned(long bits) {
    return bits >= 0 ? BigInteger.valueOf(bits) : new BigInteger(Long.toUnsignedString(bits));
  }
}
