package dev.flywheel.proxy.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.proxy.fleet.Message.Absentee;
import dev.flywheel.proxy.fleet.Message.Status;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/** The other members: present, silent, or lately departed. */
final class Roster {
  private static final System.Logger LOG = System.getLogger(Roster.class.getName());

  /** How long after its link comes up a member may still be told of silences that it missed. */
  private static final Duration NEWCOMER = Duration.ofSeconds(3);

  private final long self;
  private final FleetMember cache;
  private final long forgetNanos;
  private final Map<Long, Peer> peers = new HashMap<>();

  /** When each left. Kept so that one who missed the goodbye cannot report it as silent. */
  private final Map<Long, Long> departed = new HashMap<>();

  /** How long our own link has been up. */
  private long upNanos;

  Roster(long self, FleetMember cache, Duration forgetAfter) {
    this.self = self;
    this.cache = cache;
    this.forgetNanos = forgetAfter.toNanos();
  }

  static String name(long member) {
    return HexFormat.of().toHexDigits(member);
  }

  Peer peer(long member, long now) {
    return peers.computeIfAbsent(member, unused -> new Peer(cache, now));
  }

  boolean hasDeparted(long member) {
    return departed.containsKey(member);
  }

  boolean isPresent(long member) {
    Peer peer = peers.get(member);
    return peer != null && !peer.isSilent();
  }

  /** Whether the status of any member that is present passes the test. */
  boolean anyPresent(BiPredicate<Long, Status> test) {
    for (Map.Entry<Long, Peer> entry : peers.entrySet()) {
      Peer peer = entry.getValue();
      if (!peer.isSilent() && peer.status != null && test.test(entry.getKey(), peer.status)) {
        return true;
      }
    }
    return false;
  }

  int count(boolean silent) {
    return (int) peers.values().stream().filter(peer -> peer.isSilent() == silent).count();
  }

  void heard(long member, long at) {
    Peer peer = peer(member, at);
    peer.heardAt = at;
    if (peer.isSilent()) {
      LOG.log(Level.INFO, "Fleet: member {0} is back.", name(member));
      peer.settle();
    }
  }

  /** Says whether the member was known. */
  boolean depart(long member, long now) {
    Peer peer = peers.remove(member);
    if (peer != null) {
      departed.put(member, now);
      peer.settle();
    }
    return peer != null;
  }

  /**
   * Takes another member's word for a silence, and says whether the absentee is new to us. A member
   * that has listened for long without a gap knows better than one that has just come back.
   */
  boolean reported(Absentee absentee, boolean afterGap, long now) {
    long member = absentee.member();
    long missedNanos = MILLISECONDS.toNanos(absentee.silentMillis());
    Peer known = peers.get(member);
    boolean unknown = known == null;
    boolean news =
        known == null
            ? (afterGap || upNanos < NEWCOMER.toNanos()) && missedNanos < forgetNanos
            : known.isSilent() && known.status == null;
    if (!news || member == self || hasDeparted(member)) {
      return false;
    }
    Peer peer = peer(member, now);
    if (unknown) {
      peer.missedNanos = missedNanos;
    }
    peer.doubt(absentee.writes());
    return unknown;
  }

  /**
   * Doubts those who have fallen silent, and says whether there were any. It is called only while
   * our own link is up, so an outage of the server makes nobody forgotten.
   */
  boolean review(long now, long elapsed) {
    boolean news = upNanos == 0 && count(true) > 0;
    upNanos += elapsed;
    for (var entries = peers.entrySet().iterator(); entries.hasNext(); ) {
      Map.Entry<Long, Peer> entry = entries.next();
      Peer peer = entry.getValue();
      peer.missedNanos += elapsed;
      if (!peer.isSilent() && now - peer.heardAt > Timing.SILENCE.toNanos()) {
        news = true;
        peer.fallSilent();
        LOG.log(
            Level.WARNING,
            "Fleet: member {0} is silent. The tables that it writes are unsettled.",
            name(entry.getKey()));
      } else if (peer.isSilent() && peer.missedNanos > forgetNanos) {
        LOG.log(Level.WARNING, "Fleet: member {0} is forgotten.", name(entry.getKey()));
        peer.settle();
        entries.remove();
      }
    }
    departed.values().removeIf(leftAt -> now - leftAt > forgetNanos);
    return news;
  }

  /** While we do not listen, any member may begin to write any table. */
  void linkLost() {
    upNanos = 0;
    needBriefings();
    for (Peer peer : peers.values()) {
      peer.status = null;
      if (peer.isSilent()) {
        peer.fallSilent();
      }
    }
  }

  /** Whether another member cannot hear us, although our own messages have long come back. */
  boolean isMissedBy(Message.Briefing briefing) {
    return upNanos > Timing.SILENCE.toNanos()
        && briefing.absentees().stream().anyMatch(absentee -> absentee.member() == self);
  }

  /** We may have missed something, from anyone. */
  void needBriefings() {
    peers.values().forEach(peer -> peer.briefed = false);
  }

  boolean awaitsBriefing() {
    return peers.values().stream().anyMatch(peer -> !peer.briefed && !peer.isSilent());
  }

  /** None while our link is not up, when the fault may be ours. */
  List<Absentee> absentees() {
    List<Absentee> absentees = new ArrayList<>();
    peers.forEach(
        (member, peer) -> {
          if (peer.isSilent() && upNanos > 0) {
            long millis = NANOSECONDS.toMillis(peer.missedNanos);
            absentees.add(new Absentee(member, millis, peer.doubted()));
          }
        });
    return absentees;
  }

  Set<Long> departed() {
    return Set.copyOf(departed.keySet());
  }
}
