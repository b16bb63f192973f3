package dev.flywheel.proxy.fleet.link;

/**
 * A channel on which every member receives every message, its own included, in one order. A
 * connection may lose messages, or fall silent without an error.
 */
public interface Link {
  /** Begins to connect, without blocking. */
  Connection connect(Listener listener);

  /** One connection. It is never reopened. */
  interface Connection {
    void send(byte[] message);

    void close();
  }

  /** Hears of one connection, on any thread. */
  interface Listener {
    /** From now on messages arrive, and may be sent. */
    void opened();

    void received(byte[] message);

    /** The reason is fit for a log. */
    void failed(String reason);
  }
}
