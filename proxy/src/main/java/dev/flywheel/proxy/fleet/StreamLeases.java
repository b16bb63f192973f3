package dev.flywheel.proxy.fleet;

import dev.flywheel.cache.peer.Scope;
import dev.flywheel.proxy.fleet.Message.Status;
import dev.flywheel.proxy.follow.Leases;
import dev.flywheel.proxy.follow.Timeline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Settles who follows each stream. All members hear all bids in one order, so a bid wins if no
 * other has been heard by the time it comes back. Heartbeats renew the lease. Its holder gives it
 * up when they stop coming back, which is no later than the others find it silent.
 */
final class StreamLeases implements Leases {
  /** A successor that comes later starts afresh, rather than work through a backlog. */
  private static final Duration POSITION_LIFE = Duration.ofSeconds(5);

  private enum Standing {
    VACANT,
    BIDDING,
    OURS,
    THEIRS
  }

  private static final class Lease {
    final boolean willing;
    final Listener listener;
    Standing standing = Standing.VACANT;

    Lease(boolean willing, Listener listener) {
      this.willing = willing;
      this.listener = listener;
    }
  }

  private record Position(String text, long heardAt) {}

  private final long self;
  private final Roster roster;
  private final Timeline timeline;
  private final Runnable changed;
  private final Map<Long, Lease> leases = new HashMap<>();
  private final Map<Long, Position> inherited = new HashMap<>();
  private final Map<Long, String> bequeathed = new HashMap<>();

  /** The last argument is run when the others must hear our status. */
  StreamLeases(long self, Roster roster, Timeline timeline, Runnable changed) {
    this.self = self;
    this.roster = roster;
    this.timeline = timeline;
    this.changed = changed;
  }

  @Override
  public void watch(String streamArn, boolean willing, Listener listener) {
    timeline.execute(() -> leases.put(id(streamArn), new Lease(willing, listener)));
  }

  @Override
  public void release(String streamArn, @Nullable String position) {
    timeline.execute(
        () -> {
          Lease lease = leases.remove(id(streamArn));
          if (lease != null && lease.standing == Standing.OURS && position != null) {
            bequeathed.put(id(streamArn), position);
            inherited.put(id(streamArn), new Position(position, timeline.nanos()));
          }
          changed.run();
        });
  }

  /** Our status, for a message that is about to go. */
  Status status(Set<Long> writes) {
    Status status =
        new Status(writes, having(Standing.BIDDING), having(Standing.OURS), Map.copyOf(bequeathed));
    bequeathed.clear();
    return status;
  }

  void heard(Status status, long now) {
    status.positions().forEach((stream, text) -> inherited.put(stream, new Position(text, now)));
  }

  /** A message of ours has come back. */
  void echoed(Status status) {
    for (long stream : status.bids()) {
      Lease lease = leases.get(stream);
      if (lease != null && lease.standing == Standing.BIDDING) {
        move(stream, lease, isContested(stream) ? Standing.VACANT : Standing.OURS);
      }
    }
  }

  /** Bids for what nobody follows. Called while the link is up. */
  void review(long now) {
    inherited.values().removeIf(position -> now - position.heardAt() > POSITION_LIFE.toNanos());
    leases.forEach((stream, lease) -> move(stream, lease, next(stream, lease)));
  }

  void linkLost() {
    leases.forEach((stream, lease) -> move(stream, lease, Standing.VACANT));
  }

  private Standing next(long stream, Lease lease) {
    return switch (lease.standing) {
      case BIDDING -> Standing.BIDDING;
      // Two can hold it if they could not hear each other for a time. The lower id keeps it.
      case OURS ->
          roster.anyPresent((member, status) -> member < self && status.leases().contains(stream))
              ? Standing.THEIRS
              : Standing.OURS;
      case VACANT, THEIRS -> {
        if (isContested(stream)) {
          yield Standing.THEIRS;
        }
        yield lease.willing ? Standing.BIDDING : Standing.VACANT;
      }
    };
  }

  private boolean isContested(long stream) {
    return roster.anyPresent(
        (member, status) -> status.bids().contains(stream) || status.leases().contains(stream));
  }

  private void move(long stream, Lease lease, Standing next) {
    Standing before = lease.standing;
    if (next == before) {
      return;
    }
    lease.standing = next;
    changed.run();
    if (next == Standing.OURS) {
      Position position = inherited.remove(stream);
      lease.listener.granted(position == null ? null : position.text());
    } else if (next == Standing.THEIRS) {
      lease.listener.withheld(true);
    } else if (next == Standing.VACANT && before != Standing.BIDDING) {
      lease.listener.withheld(false);
    }
  }

  private Set<Long> having(Standing standing) {
    return leases.entrySet().stream()
        .filter(entry -> entry.getValue().standing == standing)
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  private static long id(String streamArn) {
    return Scope.EVERYTHING.child("stream", List.of(streamArn)).id();
  }
}
