package dev.flywheel.cache.range;

import dev.flywheel.protocol.paging.KeyRange;

/** Which way a query goes through its keys. */
enum Direction {
  FORWARD,
  BACKWARD;

  /** What a walk has left once it has passed a part. It may be empty. */
  KeyRange after(KeyRange walk, KeyRange part) {
    return this == FORWARD
        ? new KeyRange(part.to(), walk.to())
        : new KeyRange(walk.from(), part.from());
  }

  /** What a walk has covered when it reaches a part. It may be empty. */
  KeyRange before(KeyRange walk, KeyRange part) {
    return (this == FORWARD ? BACKWARD : FORWARD).after(walk, part);
  }

  /** What a walk has left when it reaches a part. */
  KeyRange from(KeyRange walk, KeyRange part) {
    return this == FORWARD
        ? new KeyRange(part.from(), walk.to())
        : new KeyRange(walk.from(), part.to());
  }

  /** What a walk has covered once it has passed a part. */
  KeyRange through(KeyRange walk, KeyRange part) {
    return this == FORWARD
        ? new KeyRange(walk.from(), part.to())
        : new KeyRange(part.from(), walk.to());
  }

  int step() {
    return this == FORWARD ? 1 : -1;
  }
}
