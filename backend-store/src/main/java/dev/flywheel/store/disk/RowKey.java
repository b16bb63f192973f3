package dev.flywheel.store.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.protocol.value.AttributeValue.B;
import dev.flywheel.protocol.value.AttributeValue.N;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Builds a row key whose bytes sort as its parts do. No value's bytes are a prefix of another's.
 */
public final class RowKey {
  /** Where the first part after the owner and the keyspace starts. */
  public static final int BODY = 5;

  /** The bytes up to the end of an item's hash, for which files keep a filter. */
  static final int PREFIX = BODY + Integer.BYTES;

  private byte[] bytes = new byte[64];
  private int length;

  RowKey() {}

  /** The unsigned 32-bit hash that places a partition key. */
  public static int hashOf(List<Scalar> partitionKey) {
    RowKey encoded = new RowKey().values(partitionKey);
    CRC32C crc = new CRC32C();
    crc.update(encoded.bytes, 0, encoded.length);
    // A CRC is linear, so similar keys would cluster without this mixing step from MurmurHash3.
    int hash = (int) crc.getValue();
    hash = (hash ^ (hash >>> 16)) * 0x85EBCA6B;
    hash = (hash ^ (hash >>> 13)) * 0xC2B2AE35;
    return hash ^ (hash >>> 16);
  }

  public RowKey int32(int value) {
    return int8(value >> 24).int8(value >> 16).int8(value >> 8).int8(value);
  }

  public RowKey int64(long value) {
    return int32((int) (value >> 32)).int32((int) value);
  }

  /** The hash of a partition key, then the key. */
  public RowKey partition(List<Scalar> values) {
    return int32(hashOf(values)).values(values);
  }

  public RowKey values(List<Scalar> values) {
    values.forEach(this::value);
    return this;
  }

  public RowKey value(Scalar value) {
    return value instanceof N number ? number(number.value()) : start(value).int8(0).int8(0);
  }

  /** What every string or binary value that begins with this one starts with. */
  public RowKey start(Scalar value) {
    for (byte b : value instanceof B binary ? binary.bytes() : value.text().getBytes(UTF_8)) {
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

  RowKey int8(int value) {
    if (length == bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * length);
    }
    bytes[length++] = (byte) value;
    return this;
  }

  /** Sign, magnitude, digits and an end mark; all but the sign inverted for a negative number. */
  private RowKey number(BigDecimal number) {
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
