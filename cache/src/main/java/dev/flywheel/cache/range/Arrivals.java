package dev.flywheel.cache.range;

/**
 * An item's arrival in an index, reckoned in two ways.
 *
 * @param byAny counts every change. What is stored must allow for it.
 * @param byProxy leaves out what only the stream has reported. A client waits only for this.
 */
record Arrivals(Arrival byAny, Arrival byProxy) {
  static Arrivals of(Arrival arrival, boolean fromStream) {
    return new Arrivals(arrival, fromStream ? Arrival.longAgo(arrival.at) : arrival);
  }

  /** See {@link Arrival#followedBy}. */
  Arrivals followedBy(Arrival next, boolean fromStream, boolean mayHaveStayed) {
    Arrival any = byAny.followedBy(next, mayHaveStayed);
    if (fromStream) {
      var unused = byProxy.staysWith(next);
      return new Arrivals(any, byProxy);
    }
    return new Arrivals(any, byProxy.equals(byAny) ? any : byProxy.followedBy(next, mayHaveStayed));
  }
}
