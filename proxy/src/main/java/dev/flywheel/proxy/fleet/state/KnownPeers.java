package dev.flywheel.proxy.fleet.state;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.flywheel.cache.peer.FleetMember;
import dev.flywheel.proxy.fleet.wire.Message;
import dev.flywheel.proxy.fleet.wire.Message.SilentMember;
import dev.flywheel.proxy.fleet.wire.Message.Status;
import dev.flywheel.proxy.fleet.wire.Timing;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/** The other members: present, silent, or recently departed. Owned by the timeline. */
public final class KnownPeers {
  private static final System.Logger LOG = System.getLogger(KnownPeers.class.getName());

  /** For this long after connecting, a member accepts reports of silent members it never heard. */
  private static final Duration RECENTLY_CONNECTED = Duration.ofSeconds(3);

  private final long self;
  private final FleetMember cache;
  private final long forgetNanos;
  private final Map<Long, Peer> peers = new HashMap<>();

  /** When each left. A peer that missed the exit may report it as silent, which is ignored. */
  private final Map<Long, Long> departed = new HashMap<>();

  /** How long our own link has been up. */
  private long upNanos;

  public KnownPeers(long self, FleetMember cache, Duration forgetAfter) {
    this.self = self;
    this.cache = cache;
    this.forgetNanos = forgetAfter.toNanos();
  }

  public static String name(long member) {
    return HexFormat.of().toHexDigits(member);
  }

  Peer peer(long member, long now) {
    return peers.computeIfAbsent(member, unused -> new Peer(cache, now));
  }

  boolean hasDeparted(long member) {
    return departed.containsKey(member);
  }

  public boolean isPresent(long member) {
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

  public int presentCount() {
    return peers.size() - silentCount();
  }

  public int silentCount() {
    return (int) peers.values().stream().filter(Peer::isSilent).count();
  }

  /** Called for each message but a hello, which does not show that its sender can receive. */
  void heard(long member, long at) {
    Peer peer = peer(member, at);
    peer.heardAt = at;
    if (peer.isSilent()) {
      LOG.log(Level.INFO, "Fleet: member {0} is back.", name(member));
      peer.endSilence();
    }
  }

  /** Notes that a member has left, and says whether it was known. */
  boolean depart(long member, long now) {
    Peer peer = peers.remove(member);
    if (peer != null) {
      departed.put(member, now);
      peer.endSilence();
    }
    return peer != null;
  }

  /**
   * Takes a peer's report of a silent member, and says whether that member is new to us. If we have
   * been connected for long without a gap, we would know of it ourselves, so the report is ignored.
   */
  boolean acceptReport(SilentMember silent, boolean afterGap, long now) {
    long member = silent.member();
    long missedNanos = MILLISECONDS.toNanos(silent.silentMillis());
    Peer known = peers.get(member);
    boolean unknown = known == null;
    boolean useful =
        known == null
            ? (afterGap || upNanos < RECENTLY_CONNECTED.toNanos()) && missedNanos < forgetNanos
            : known.isSilent() && known.status == null;
    if (!useful || member == self || hasDeparted(member)) {
      return false;
    }
    Peer peer = peer(member, now);
    if (unknown) {
      peer.missedNanos = missedNanos;
    }
    peer.markSilent(silent.writes());
    return unknown;
  }

  /**
   * Marks members as silent or forgets them, and says whether there is a silence to report. It is
   * called only while our own link is up, so an outage of the server makes nobody forgotten.
   */
  public boolean review(long now, long elapsed) {
    boolean toReport = upNanos == 0 && silentCount() > 0;
    upNanos += elapsed;
    for (var entries = peers.entrySet().iterator(); entries.hasNext(); ) {
      Map.Entry<Long, Peer> entry = entries.next();
      Peer peer = entry.getValue();
      peer.missedNanos += elapsed;
      if (!peer.isSilent() && now - peer.heardAt > Timing.SILENCE.toNanos()) {
        toReport = true;
        peer.markSilent();
        LOG.log(
            Level.WARNING,
            "Fleet: member {0} is silent. The tables that it writes are uncertain.",
            name(entry.getKey()));
      } else if (peer.isSilent() && peer.missedNanos > forgetNanos) {
        LOG.log(Level.WARNING, "Fleet: member {0} is forgotten.", name(entry.getKey()));
        peer.endSilence();
        entries.remove();
      }
    }
    departed.values().removeIf(leftAt -> now - leftAt > forgetNanos);
    return toReport;
  }

  /** While we are disconnected, any member may begin to write any table. */
  public void linkLost() {
    upNanos = 0;
    markSnapshotsStale();
    for (Peer peer : peers.values()) {
      peer.status = null;
      if (peer.isSilent()) {
        peer.markSilent();
      }
    }
  }

  /** Whether another member cannot hear us, although our own messages have long come back. */
  public boolean isReportedSilentBy(Message.Snapshot snapshot) {
    return upNanos > Timing.SILENCE.toNanos()
        && snapshot.silentMembers().stream().anyMatch(silent -> silent.member() == self);
  }

  /** We may have missed something, from anyone. */
  void markSnapshotsStale() {
    peers.values().forEach(peer -> peer.snapshotCurrent = false);
  }

  public boolean needsSnapshot() {
    return peers.values().stream().anyMatch(peer -> !peer.snapshotCurrent && !peer.isSilent());
  }

  /** Empty while our link is down, because then the fault may be ours. */
  public List<SilentMember> silentMembers() {
    List<SilentMember> silentMembers = new ArrayList<>();
    peers.forEach(
        (member, peer) -> {
          if (peer.isSilent() && upNanos > 0) {
            long millis = NANOSECONDS.toMillis(peer.missedNanos);
            silentMembers.add(new SilentMember(member, millis, peer.uncertainTables()));
          }
        });
    return silentMembers;
  }

  public Set<Long> departed() {
    return Set.copyOf(departed.keySet());
  }
}
