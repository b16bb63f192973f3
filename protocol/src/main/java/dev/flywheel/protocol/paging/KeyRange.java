package dev.flywheel.protocol.paging;

import dev.flywheel.protocol.expression.KeyTerm;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** The {@link KeyBytes keys} from one, inclusive, to another, exclusive. */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared with equals.
public record KeyRange(byte[] from, byte[] to) {
  /** The keys that start with the prefix, in which some byte is below 0xFF. */
  public static KeyRange of(byte[] prefix) {
    int last = prefix.length - 1;
    while (prefix[last] == (byte) 0xFF) {
      last--;
    }
    byte[] to = Arrays.copyOf(prefix, last + 1);
    to[last]++;
    return new KeyRange(prefix, to);
  }

  /**
   * The keys that a key condition selects in one partition.
   *
   * @param partition gives the bytes that all of the partition's keys start with, afresh each time
   * @param sort the terms for the leading sort attributes; all but the last are equalities
   */
  public static KeyRange selecting(Supplier<KeyBytes> partition, List<KeyTerm> sort) {
    if (sort.isEmpty()) {
      return partition.get().range();
    }
    List<Scalar> equal = sort.stream().limit(sort.size() - 1).map(term -> term.scalar(0)).toList();
    Supplier<KeyBytes> prefix = () -> partition.get().values(equal);
    KeyTerm term = sort.get(sort.size() - 1);
    KeyRange all = prefix.get().range();
    KeyRange at = prefix.get().value(term.scalar(0)).range();
    return switch (term.operator()) {
      case EQ -> at;
      case LT -> new KeyRange(all.from, at.from);
      case LE -> new KeyRange(all.from, at.to);
      case GT -> new KeyRange(at.to, all.to);
      case GE -> new KeyRange(at.from, all.to);
      case BETWEEN -> new KeyRange(at.from, prefix.get().value(term.scalar(1)).range().to);
      case BEGINS_WITH -> prefix.get().start(term.scalar(0)).range();
    };
  }

  public boolean contains(byte[] key) {
    return Arrays.compareUnsigned(from, key) <= 0 && Arrays.compareUnsigned(key, to) < 0;
  }

  public boolean overlaps(KeyRange other) {
    return Arrays.compareUnsigned(from, other.to) < 0 && Arrays.compareUnsigned(other.from, to) < 0;
  }

  public boolean isEmpty() {
    return Arrays.compareUnsigned(from, to) >= 0;
  }

  /** What a scan in this direction has left after a key within the range. */
  public KeyRange after(byte[] key, boolean forward) {
    return forward ? new KeyRange(Arrays.copyOf(key, key.length + 1), to) : new KeyRange(from, key);
  }
}
