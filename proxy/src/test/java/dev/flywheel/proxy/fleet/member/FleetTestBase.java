package dev.flywheel.proxy.fleet.member;

import dev.flywheel.cache.peer.Scope;
import dev.flywheel.proxy.fleet.Fleet;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Three members that have joined. */
abstract class FleetTestBase {
  static final Scope ORDER = Member.item("orders", 1);
  static final Scope OTHER_ORDER = Member.item("orders", 2);
  static final Scope USER = Member.item("users", 1);
  static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Logger LOG = Logger.getLogger(Fleet.class.getPackageName());

  final Simulation time = new Simulation(1);
  final Member a = time.join();
  final Member b = time.join();
  final Member c = time.join();
  final List<Member> all = List.of(a, b, c);

  @BeforeAll
  static void quieten() {
    LOG.setLevel(Level.OFF);
  }

  @AfterAll
  static void restore() {
    LOG.setLevel(null);
  }

  /** Writes, and lets the others hear of it. */
  void write(Member member, Scope scope) {
    var unused = member.cache.write(scope);
    time.pass(5);
  }
}
