package dev.flywheel.store.replica;

import static java.util.Objects.requireNonNull;

import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Replication;
import dev.flywheel.store.catalog.Replication.Member;
import dev.flywheel.store.catalog.Replication.State;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.catalog.Throughput;
import dev.flywheel.store.history.Backups;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.log.ChangeQueue;
import dev.flywheel.store.partition.Partition;
import java.time.Duration;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps each replica's view of which regions have one, and does what follows for this region's. */
final class Membership {
  /**
   * A replica that was here. Without this note, its peers would create it again.
   *
   * @param members as it last knew them, for a peer that has heard of the others from nobody else
   */
  record Departure(String group, SortedMap<String, Member> members) {}

  private static final Resource.Kind<Departure> DEPARTURES =
      new Resource.Kind<>("departure", Departure.class);
  private static final Duration DEPARTURE_LIFETIME = Duration.ofDays(90);

  private final StoreParts parts;

  Membership(StoreParts parts) {
    this.parts = parts;
  }

  static void beforeDrop(TableDraft draft) {
    if (draft.replication != null) {
      noteDeparture(draft, draft.replication);
    }
  }

  static boolean isDeparture(Resource resource) {
    return DEPARTURES.has(resource);
  }

  static boolean hasLeft(Catalog catalog, String group, Member member) {
    Member left = lastKnown(catalog, group).get(catalog.region());
    return left != null && left.added() >= member.added();
  }

  /** The members of a group that this region has left; empty if it has not. */
  static SortedMap<String, Member> lastKnown(Catalog catalog, String group) {
    SortedMap<String, Member> members = new TreeMap<>();
    DEPARTURES
        .in(catalog)
        .map(DEPARTURES::stateOf)
        .filter(left -> left.group.equals(group))
        .forEach(
            left ->
                left.members.forEach(
                    (region, member) -> members.merge(region, member, Member::merge)));
    return members;
  }

  /**
   * Merges news of the members into a draft, and applies the overrides that are given for this
   * region.
   */
  static void merge(TableDraft draft, Map<String, Member> news) {
    String region = draft.base().region();
    Replication before = requireNonNull(draft.replication);
    Replication merged = before.merging(news);
    Member self = requireNonNull(merged.members().get(region));
    if (!self.overrides().equals(requireNonNull(before.members().get(region)).overrides())) {
      apply(self.overrides(), draft);
    }
    if (self.state().compareTo(State.DELETING) >= 0
        && (draft.settings.deletionProtection() || isTheOneToStay(merged, region))) {
      merged =
          merged.merging(
              Map.of(region, new Member(self.added() + 1, State.ACTIVE, self.overrides())));
    }
    draft.replication = merged;
    // The last replica is a plain table again, even if it was asked to go: its items exist nowhere
    // else.
    if (merged.others(region).isEmpty() && self.state() != State.CREATING) {
      noteDeparture(draft, merged);
      draft.replication = null;
    }
  }

  static void apply(Replication.Overrides overrides, TableDraft draft) {
    if (overrides.readUnits() > 0 && !draft.throughput.onDemand()) {
      draft.throughput = new Throughput(false, overrides.readUnits(), draft.throughput.write());
    }
    if (overrides.tableClass() != null) {
      TableDefinition.Settings old = draft.settings;
      draft.settings =
          new TableDefinition.Settings(
              old.deletionProtection(), overrides.tableClass(), old.kmsKey(), old.onDemandSince());
    }
  }

  /**
   * Takes in a peer's reply.
   *
   * @param copiedTo that peer's region, if it has had a whole copy of this replica
   */
  void heard(
      Table table, Replication known, Map<String, Member> members, @Nullable String copiedTo) {
    Replication merged = known.merging(members);
    if (copiedTo != null
        && merged.stateOf(copiedTo) == State.CREATING
        && !table.definition().creating()) {
      merged =
          merged.merging(
              Map.of(copiedTo, requireNonNull(merged.members().get(copiedTo)).in(State.ACTIVE)));
    }
    Map<String, Member> news = merged.members();
    if (!merged.equals(known)
        && parts.alter(
            table.name(),
            table.definition().id(),
            draft -> {
              if (draft.replication != null && draft.replication.id() == known.id()) {
                merge(draft, news);
              }
            })) {
      parts.announce(table.name());
    }
  }

  /** A replica that was asked to go does so once one that stays has all of its changes. */
  void caughtUp(Table table, String peer, byte[] place) {
    Replication replication = requireNonNull(table.definition().replication());
    if (replication.stateOf(table.definition().region()).compareTo(State.DELETING) < 0
        || replication.stateOf(peer) != State.ACTIVE) {
      return;
    }
    dropIf(
        table,
        () ->
            parts.ledger().latestRows().firstKey(ChangeQueue.after(replication.id(), place))
                == null);
  }

  /**
   * A replica that was still being filled when the last of the others went would never be whole.
   */
  void dropIfAbandoned(Table table, Replication replication) {
    if (replication.others(table.definition().region()).isEmpty()) {
      dropIf(table, () -> true);
    }
  }

  /** Tests the condition while no write to the table is under way. */
  private void dropIf(Table table, BooleanSupplier condition) {
    Supplier<Boolean> drop =
        () -> {
          if (!condition.getAsBoolean()) {
            return false;
          }
          parts
              .editor()
              .drop(
                  table.name(),
                  draft -> {
                    beforeDrop(draft);
                    Backups.beforeDrop(draft);
                  });
          return true;
        };
    if (parts
        .editor()
        .exclusively(
            catalog -> catalog.holds(table) && Partition.locking(table.partitions(), drop))) {
      parts.announce(table.name());
    }
  }

  /**
   * When replicas have all asked each other to go, the first by name stays, and gets their writes.
   */
  private static boolean isTheOneToStay(Replication replication, String region) {
    SortedMap<String, Member> others = replication.others(region);
    return others.headMap(region).isEmpty()
        && others.values().stream().allMatch(other -> other.state() == State.DELETING);
  }

  private static void noteDeparture(TableDraft draft, Replication replication) {
    draft.resources.add(
        DEPARTURES
            .create(draft.newId(), new Departure(replication.group(), replication.members()))
            .expiringAt(draft.now() + DEPARTURE_LIFETIME.toMillis()));
  }
}
