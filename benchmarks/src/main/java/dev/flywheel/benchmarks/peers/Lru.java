package dev.flywheel.benchmarks.peers;

import java.util.LinkedHashSet;
import java.util.Set;

/** The keys that an exact least-recently-used cache would hold. */
final class Lru {
  private final int capacity;
  private final Set<Integer> oldestFirst = new LinkedHashSet<>();

  Lru(int capacity) {
    this.capacity = capacity;
  }

  /** Reads or writes a key, and says whether it was held. */
  boolean touch(int key) {
    boolean held = oldestFirst.remove(key);
    oldestFirst.add(key);
    if (oldestFirst.size() > capacity) {
      oldestFirst.remove(oldestFirst.iterator().next());
    }
    return held;
  }
}
