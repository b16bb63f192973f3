package dev.flywheel.proxy.dax.cbor;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** A CBOR value. Each {@code as} method throws {@link MalformedException} for another kind. */
public sealed interface Cbor {
  /** An integer, a bignum, a decimal fraction, or a float as its shortest decimal. */
  record Numeric(BigDecimal value) implements Cbor {}

  /** A text string. */
  record Text(String value) implements Cbor {}

  /** A byte string. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Bytes(byte[] value) implements Cbor {}

  /** True or false. */
  record Bool(boolean value) implements Cbor {}

  /** Null. */
  record Null() implements Cbor {}

  /** An array. */
  record Array(List<Cbor> elements) implements Cbor {}

  /** A map, in the order in which it was sent. */
  record Pairs(List<Map.Entry<Cbor, Cbor>> entries) implements Cbor {}

  /** A value under any tag but a number's. */
  record Tagged(long tag, Cbor value) implements Cbor {}

  default boolean isNull() {
    return this instanceof Null;
  }

  default long asLong() {
    if (this instanceof Numeric number
        && number.value().scale() == 0
        && number.value().unscaledValue().bitLength() < Long.SIZE) {
      return number.value().longValue();
    }
    throw expected("an integer");
  }

  default int asInt() {
    long value = asLong();
    if (value != (int) value) {
      throw expected("an integer of 32 bits");
    }
    return (int) value;
  }

  /** DAX sends a switch as a boolean in some places, and as 0 or 1 in others. */
  default boolean asBoolean() {
    return this instanceof Bool bool ? bool.value() : asLong() != 0;
  }

  /** DAX sends a name as text in some places, and as bytes in others. */
  default String asText() {
    return this instanceof Text text ? text.value() : CborReader.text(asBytes());
  }

  default byte[] asBytes() {
    if (this instanceof Bytes bytes) {
      return bytes.value();
    }
    throw expected("a string");
  }

  /** An array's elements, whatever its tag. */
  default List<Cbor> asList() {
    if ((this instanceof Tagged tagged ? tagged.value() : this) instanceof Array array) {
      return array.elements();
    }
    throw expected("an array");
  }

  default List<Cbor> asList(int size) {
    if (asList().size() != size) {
      throw expected("an array of " + size);
    }
    return asList();
  }

  default List<Map.Entry<Cbor, Cbor>> asEntries() {
    if (this instanceof Pairs map) {
      return map.entries();
    }
    throw expected("a map");
  }

  private static MalformedException expected(String kind) {
    return new MalformedException("expected " + kind);
  }
}
