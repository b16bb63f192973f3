package dev.flywheel.protocol.value;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An immutable attribute value. Two are equal when DynamoDB holds them equal: whatever the spelling
 * of numbers, or the order of sets and maps. Collections are taken over, not copied.
 */
public sealed interface AttributeValue {
  AttributeType type();

  /** The bytes that this value counts for in DynamoDB's limits and capacity. */
  int size();

  /**
   * A value that can be a key or a set's member. Each kind is Comparable, which keeps a hash table
   * quick even when its members' hashes collide.
   */
  sealed interface Scalar extends AttributeValue {
    /** The JSON string that spells this value, in canonical form. */
    String text();

    /** Orders two values of one type as a sort key does. */
    static int compare(Scalar left, Scalar right) {
      if (left instanceof S a && right instanceof S b) {
        return Utf8.compare(a.value(), b.value());
      }
      if (left instanceof N a && right instanceof N b) {
        return a.value().compareTo(b.value());
      }
      return Arrays.compareUnsigned(((B) left).bytes(), ((B) right).bytes());
    }
  }

  /** A string. */
  record S(String value) implements Scalar, Comparable<S> {
    @Override
    public int compareTo(S other) {
      return Scalar.compare(this, other);
    }

    @Override
    public AttributeType type() {
      return AttributeType.S;
    }

    @Override
    public int size() {
      return Utf8.length(value);
    }

    @Override
    public String text() {
      return value;
    }
  }

  /** A number. {@link Numbers} makes them within DynamoDB's limits. */
  record N(BigDecimal value) implements Scalar, Comparable<N> {
    @Override
    public int compareTo(N other) {
      return Scalar.compare(this, other);
    }

    public N {
      value = value.stripTrailingZeros();
    }

    @Override
    public AttributeType type() {
      return AttributeType.N;
    }

    @Override
    public int size() {
      return Numbers.size(value);
    }

    @Override
    public String text() {
      return value.toPlainString();
    }
  }

  /** Binary data. */
  @SuppressWarnings("ArrayRecordComponent") // Compared by content, and never changed.
  record B(byte[] bytes) implements Scalar, Comparable<B> {
    @Override
    public int compareTo(B other) {
      return Scalar.compare(this, other);
    }

    @Override
    public AttributeType type() {
      return AttributeType.B;
    }

    @Override
    public int size() {
      return bytes.length;
    }

    @Override
    public String text() {
      return Base64.getEncoder().encodeToString(bytes);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof B that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
      return "B[" + text() + "]";
    }
  }

  /** A boolean. */
  record Bool(boolean value) implements AttributeValue {
    @Override
    public AttributeType type() {
      return AttributeType.BOOL;
    }

    @Override
    public int size() {
      return 1;
    }
  }

  /** The null value. */
  record Null() implements AttributeValue {
    @Override
    public AttributeType type() {
      return AttributeType.NULL;
    }

    @Override
    public int size() {
      return 1;
    }
  }

  /** A list. */
  record L(List<AttributeValue> elements) implements AttributeValue {
    @Override
    public AttributeType type() {
      return AttributeType.L;
    }

    @Override
    public int size() {
      return 3 + elements.size() + elements.stream().mapToInt(AttributeValue::size).sum();
    }
  }

  /** A map. */
  record M(Map<String, AttributeValue> entries) implements AttributeValue {
    @Override
    public AttributeType type() {
      return AttributeType.M;
    }

    @Override
    public int size() {
      return 3 + entries.size() + new Item(entries).size();
    }
  }

  /** A non-empty set, whose type is SS, NS or BS. */
  record ScalarSet(AttributeType type, Set<Scalar> members) implements AttributeValue {
    @Override
    public int size() {
      return members.stream().mapToInt(Scalar::size).sum();
    }
  }
}
