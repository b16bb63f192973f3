package dev.flywheel.proxy.dax.codec;

import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.proxy.dax.cbor.MalformedException;
import java.util.List;

/** The tags under which an array is a set. */
final class SetTags {
  private static final int FIRST = 3321;
  private static final List<AttributeType> TYPES =
      List.of(AttributeType.SS, AttributeType.NS, AttributeType.BS);

  private SetTags() {}

  static int of(AttributeType type) {
    return FIRST + TYPES.indexOf(type);
  }

  static AttributeType typeOf(long tag) {
    MalformedException.require(
        tag >= FIRST && tag < FIRST + TYPES.size(), "a value has an unknown tag");
    return TYPES.get((int) (tag - FIRST));
  }
}
