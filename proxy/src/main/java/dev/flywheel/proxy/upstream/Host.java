package dev.flywheel.proxy.upstream;

import java.net.URI;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** One of the upstream's endpoints: how to connect, and how long a connection may be used. */
record Host(URI endpoint, Addresses addresses, Connector connector, boolean aws) {
  /** So that a load balancer can move us, and no address is used for ever. */
  private static final long MAX_AGE = TimeUnit.MINUTES.toNanos(1);

  /** AWS is reported to close a connection after 60 idle seconds. */
  private static final long MAX_IDLE = TimeUnit.SECONDS.toNanos(45);

  /** Other servers close one after as little as two. */
  private static final long SAFELY_IDLE = TimeUnit.SECONDS.toNanos(1);

  /**
   * When a new connection will be too old. It varies, so that they are not all replaced at once.
   */
  long expiry() {
    return System.nanoTime() + ThreadLocalRandom.current().nextLong(MAX_AGE / 2, MAX_AGE);
  }

  /**
   * Whether a connection may carry another request. AWS names only a few of its addresses at a
   * time, so there one that is no longer named is still good.
   */
  boolean canReuse(UpstreamConnection connection, long now) {
    return connection.isOpen()
        && now - connection.expiresAt() < 0
        && now - connection.idleSince() < MAX_IDLE
        && (aws || addresses.includes(connection.address()));
  }

  /** A write that crosses the server's close fails, and nothing proves that it did not land. */
  boolean canReuseForWrite(UpstreamConnection connection, long now) {
    return canReuse(connection, now) && (aws || now - connection.idleSince() < SAFELY_IDLE);
  }
}
