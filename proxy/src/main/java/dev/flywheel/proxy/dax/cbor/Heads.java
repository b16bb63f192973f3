package dev.flywheel.proxy.dax.cbor;

import io.netty.buffer.ByteBuf;

/** The head of a CBOR value: a byte that holds its major type, and up to eight of its argument. */
final class Heads {
  static final int UNSIGNED = 0;
  static final int NEGATIVE = 1;
  static final int BYTES = 2;
  static final int TEXT = 3;
  static final int ARRAY = 4;
  static final int MAP = 5;
  static final int TAG = 6;

  /** The byte that ends a value of indefinite length. */
  static final int BREAK = 0xff;

  private Heads() {}

  static int major(int first) {
    return first >> 5;
  }

  static boolean isIndefinite(int first) {
    return (first & 31) == 31;
  }

  static int length(int first) {
    int info = first & 31;
    boolean hasLength = major(first) >= BYTES && major(first) <= MAP;
    MalformedException.require(
        info < 28 || (info == 31 && hasLength) || first == BREAK, "a byte starts no CBOR value");
    return info < 24 || info == 31 ? 1 : 1 + (1 << (info - 24));
  }

  /** The argument of the whole head at this index. It is unsigned. */
  static long argument(ByteBuf in, int at) {
    int info = in.getByte(at) & 31;
    return switch (info) {
      case 24 -> in.getUnsignedByte(at + 1);
      case 25 -> in.getUnsignedShort(at + 1);
      case 26 -> in.getUnsignedInt(at + 1);
      case 27 -> in.getLong(at + 1);
      default -> info;
    };
  }
}
