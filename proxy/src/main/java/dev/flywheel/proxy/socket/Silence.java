package dev.flywheel.proxy.socket;

/**
 * How long a connection has made no progress. It counts sweeps and not the clock's time, so that a
 * pause of our own is not held against the client. Owned by the connection's event loop.
 */
final class Silence {
  static final long SWEEP_MILLIS = 250;

  /** Fewer bytes are not progress, or a byte now and then would hold memory for days. */
  private static final int PROGRESS_BYTES = 8 * 1024;

  /** The silences that a connection may keep. */
  enum Limit {
    /** Longer than the 60 seconds for which SDKs keep a connection, so that they close first. */
    IDLE(120),
    UPLOAD(10),
    /** The kernel shows a download's progress only in large steps. */
    DOWNLOAD(30),
    /** In a transfer whose memory or place others need. */
    CONTENDED(2),
    /** Between our end of the connection closing and the client's. */
    CLOSING(2);

    private final long sweeps;

    Limit(int seconds) {
      this.sweeps = seconds * 1000L / SWEEP_MILLIS;
    }
  }

  private long since = System.nanoTime();
  private int sweeps;
  private int bytes;

  void end(long now) {
    since = now;
    sweeps = 0;
    bytes = 0;
  }

  void transferred(int count) {
    bytes += count;
    if (bytes >= PROGRESS_BYTES) {
      end(System.nanoTime());
    }
  }

  void countSweep() {
    sweeps++;
  }

  boolean exceeds(Limit limit) {
    return sweeps > limit.sweeps;
  }

  long since() {
    return since;
  }
}
