package dev.flywheel.protocol.paging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;

/**
 * Builds bytes that sort as DynamoDB sorts the key values in them. No value's bytes are a prefix of
 * another's. The bundled store's row keys are made with it, so it is part of the data format.
 */
public final class KeyBytes {
  private byte[] bytes = new byte[64];
  private int length;

  public KeyBytes int8(int value) {
    if (length == bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * length);
    }
    bytes[length++] = (byte) value;
    return this;
  }

  public KeyBytes int32(int value) {
    return int8(value >> 24).int8(value >> 16).int8(value >> 8).int8(value);
  }

  public KeyBytes int64(long value) {
    return int32((int) (value >> 32)).int32((int) value);
  }

  /** Adds some of another key's bytes. */
  public KeyBytes part(byte[] key, int from, int to) {
    for (int i = from; i < to; i++) {
      int8(key[i]);
    }
    return this;
  }

  public KeyBytes values(List<Scalar> values) {
    values.forEach(this::value);
    return this;
  }

  public KeyBytes value(Scalar value) {
    return value instanceof AttributeValue.N number
        ? number(number.value())
        : start(value).int8(0).int8(0);
  }

  /** What every string or binary value that begins with this one starts with. */
  public KeyBytes start(Scalar value) {
    for (byte b :
        value instanceof AttributeValue.B binary ? binary.bytes() : value.text().getBytes(UTF_8)) {
      int8(b);
      if (b == 0) {
        int8(0xFF);
      }
    }
    return this;
  }

  public byte[] bytes() {
    return Arrays.copyOf(bytes, length);
  }

  /** The keys that start with this one. */
  public KeyRange range() {
    return KeyRange.of(bytes());
  }

  /** Sign, magnitude, digits and an end mark; all but the sign inverted for a negative number. */
  private KeyBytes number(BigDecimal number) {
    int8(2 + number.signum());
    if (number.signum() == 0) {
      return this;
    }
    int invert = number.signum() < 0 ? 0xFF : 0;
    int8((number.precision() - number.scale() - 1 + 130) ^ invert);
    number.unscaledValue().abs().toString().chars().forEach(digit -> int8(digit ^ invert));
    return int8(invert);
  }
}
