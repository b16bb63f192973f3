package dev.flywheel.proxy.fleet.state;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.proxy.fleet.wire.Message.Switch;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The switches that turn caching off. Each setting has a version and the highest wins, so members
 * agree in whatever order they hear of them. The time of day only orders settings made by members
 * that could not reach each other.
 */
public final class Switches {
  private final FleetMember cache;
  private final InstantSource timeOfDay;
  private final Map<Long, Switch> byScope = new HashMap<>();

  public Switches(FleetMember cache, InstantSource timeOfDay) {
    this.cache = cache;
    this.timeOfDay = timeOfDay;
  }

  /** An operator has set a switch on this member. */
  public void set(long scope, boolean off) {
    Switch before = byScope.get(scope);
    long version = Math.max(timeOfDay.millis(), before == null ? 0 : before.version() + 1);
    merge(new Switch(scope, version, off));
  }

  void merge(Switch heard) {
    Switch known = byScope.get(heard.scope());
    if (known == null
        || heard.version() > known.version()
        || (heard.version() == known.version() && heard.off() && !known.off())) {
      byScope.put(heard.scope(), heard);
      Notice.Kind kind = heard.off() ? Notice.Kind.SWITCH_OFF : Notice.Kind.SWITCH_ON;
      cache.receive(new Notice(kind, heard.scope(), heard.scope(), 0));
    }
  }

  public List<Switch> all() {
    return List.copyOf(byScope.values());
  }
}
