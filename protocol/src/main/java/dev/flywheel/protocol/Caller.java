package dev.flywheel.protocol;

import dev.flywheel.protocol.memory.MemoryBudget;

/** Whoever waits for a request's reply. Its methods may be called from any thread. */
public interface Caller {
  /** Flywheel's own background work, which bounds its own size and never hangs up. */
  Caller BACKGROUND =
      new Caller() {
        @Override
        public MemoryBudget memory() {
          return MemoryBudget.UNLIMITED;
        }

        @Override
        public boolean isGone() {
          return false;
        }
      };

  /** Where a backend finds the room for a large reply. */
  MemoryBudget memory();

  /**
   * Whether the client has hung up. Its write must then not be sent: the client may since have had
   * a later write acknowledged.
   */
  boolean isGone();
}
