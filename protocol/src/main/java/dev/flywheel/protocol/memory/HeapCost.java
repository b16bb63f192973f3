package dev.flywheel.protocol.memory;

import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import java.util.Collection;

/**
 * Estimates the heap that data takes while it is handled. Bytes alone would mislead: one byte of an
 * item can be a value of its own, which takes hundreds as an object and as a node of a JSON tree.
 */
public final class HeapCost {
  /** As bytes, as strings, and twice over while it is written out again. */
  public static final int COPIES = 4;

  /** An item on its way from a backend through the cache is copied twice more. */
  public static final int COPIES_THROUGH_CACHE = 6;

  private static final int PER_VALUE = 384;
  private static final int PER_OBJECT = 256;
  private static final int PER_MEMBER = 128;

  private HeapCost() {}

  /** The trees that parsing this JSON makes, without its text. */
  public static long ofTrees(byte[] json) {
    long cost = 0;
    for (int i = 0; i < json.length; i++) {
      byte next = json[i];
      if (next == '"') {
        while (++i < json.length && json[i] != '"') {
          if (json[i] == '\\') {
            i++;
          }
        }
      } else {
        cost += next == '{' ? PER_OBJECT : next == '[' || next == ',' ? PER_MEMBER : 0;
      }
    }
    return cost;
  }

  /** An item in a reply that is being built. */
  public static long of(Item item) {
    return (long) item.size() * COPIES_THROUGH_CACHE + ofValues(item.attributes().values());
  }

  private static long ofValues(Collection<AttributeValue> values) {
    long cost = (long) values.size() * PER_VALUE;
    for (AttributeValue value : values) {
      if (value instanceof AttributeValue.L list) {
        cost += ofValues(list.elements());
      } else if (value instanceof AttributeValue.M map) {
        cost += ofValues(map.entries().values());
      } else if (value instanceof AttributeValue.ScalarSet set) {
        cost += (long) set.members().size() * PER_MEMBER;
      }
    }
    return cost;
  }
}
