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
import org.jspecify.annotations.Nullable;

/** Keeps each replica's view of which regions have one, and does what follows for this region's. */
final class Membership {
  /** A replica that was here. Without this note, its peers would create it again. */
  record Departure(String group, long added) {}

  private static final Resource.Kind<Departure> DEPARTURES =
      new Resource.Kind<>("departure", Departure.class);
  private static final Duration DEPARTURE_LIFETIME = Duration.ofDays(90);

  private final StoreParts parts;

  Membership(StoreParts parts) {
    this.parts = parts;
  }

  static void beforeDrop(TableDraft draft) {
    Replication replication = draft.replication;
    if (replication != null) {
      Departure departure =
          new Departure(
              replication.group(),
              requireNonNull(replication.members().get(draft.base().region())).added());
      draft.resources.add(
          DEPARTURES
              .create(draft.newId(), departure)
              .expiringAt(draft.now() + DEPARTURE_LIFETIME.toMillis()));
    }
  }

  static boolean hasLeft(Catalog catalog, String group, Member member) {
    return DEPARTURES
        .in(catalog)
        .map(DEPARTURES::stateOf)
        .anyMatch(left -> left.group.equals(group) && left.added >= member.added());
  }

  /**
   * Merges news of the members into a draft, and applies the overrides that are given for this
   * region.
   */
  static void merge(TableDraft draft, Map<String, Member> news) {
    String region = draft.base().region();
    Replication before = requireNonNull(draft.replication);
    Replication merged = before.merging(news);
    Replication.Overrides overrides = requireNonNull(merged.members().get(region)).overrides();
    if (!overrides.equals(requireNonNull(before.members().get(region)).overrides())) {
      apply(overrides, draft);
    }
    // The last replica is a plain table again, even if it was asked to go: its items exist nowhere
    // else.
    draft.replication = merged.others(region).isEmpty() ? null : merged;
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
    boolean dropped =
        parts
            .editor()
            .exclusively(
                catalog ->
                    catalog.holds(table)
                        && Partition.locking(
                            table.partitions(),
                            () -> {
                              if (parts
                                      .ledger()
                                      .latestRows()
                                      .firstKey(ChangeQueue.after(replication.id(), place))
                                  != null) {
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
                            }));
    if (dropped) {
      parts.announce(table.name());
    }
  }
}
