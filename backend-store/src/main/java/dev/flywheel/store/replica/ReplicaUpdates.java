package dev.flywheel.store.replica;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Replication;
import dev.flywheel.store.catalog.Replication.Member;
import dev.flywheel.store.catalog.Replication.Overrides;
import dev.flywheel.store.catalog.Replication.State;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.catalog.Throughput;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * UpdateTable's {@code ReplicaUpdates}. They only note what is wanted: the links do the rest.
 *
 * @param known the regions whose stores the operator has named
 */
record ReplicaUpdates(Parameters request, Set<String> known) implements Consumer<TableDraft> {
  @Override
  public void accept(TableDraft table) {
    List<Parameters> updates = request.structures("ReplicaUpdates", 1, 100);
    request.check();
    for (Parameters update : updates) {
      List<String> kinds = Stream.of("Create", "Update", "Delete").filter(update::has).toList();
      if (kinds.size() != 1) {
        throw DynamoException.invalidParameter(
            "A replica update must have exactly one of Create, Update and Delete");
      }
      Parameters action = update.structure(kinds.get(0));
      String region = action.requiredText("RegionName", 1, 64);
      request.check();
      Member current =
          table.replication == null || table.replication.stateOf(region) == State.GONE
              ? null
              : table.replication.members().get(region);
      if (update.has("Create")) {
        create(table, region, current, action);
      } else if (current == null) {
        throw DynamoException.validation(
            "Update global table operation failed because one or more replicas were not part of the global table: "
                + region);
      } else if (update.has("Update")) {
        Membership.merge(
            table,
            Map.of(
                region,
                new Member(
                    current.added(),
                    current.state(),
                    overridesIn(action, current.overrides(), table))));
      } else if (region.equals(table.base().region())) {
        throw DynamoException.validation(
            "To remove this region's replica, call DeleteTable, or UpdateTable in another region");
      } else {
        // Asking twice gives up on a store that will never answer.
        Membership.merge(
            table,
            Map.of(
                region,
                current.in(current.state() == State.DELETING ? State.GONE : State.DELETING)));
      }
    }
  }

  private void create(
      TableDraft table, String region, @Nullable Member current, Parameters action) {
    String own = table.base().region();
    if (current != null || region.equals(own)) {
      throw DynamoException.validation(
          "Failed to create a replica because one already exists in " + region);
    }
    if (!known.contains(region)) {
      throw DynamoException.validation(
          "This store knows no store of that region. Start it with --replica " + region + "=URL");
    }
    if (table.streamView() == null) {
      table.enableStream(StreamDefinition.ViewType.NEW_AND_OLD_IMAGES);
    } else if (table.streamView() != StreamDefinition.ViewType.NEW_AND_OLD_IMAGES) {
      throw DynamoException.validation(
          "A global table's stream must have the view type NEW_AND_OLD_IMAGES");
    }
    if (table.replication == null) {
      table.replication =
          new Replication(
              table.newId(),
              UUID.randomUUID().toString(),
              new TreeMap<>(),
              new TreeMap<>(Map.of(own, new Member(table.stamp(), State.ACTIVE, Overrides.NONE))));
    }
    Member earlier = table.replication.members().get(region);
    long added = Math.max(table.stamp(), earlier == null ? 0 : earlier.added() + 1);
    Membership.merge(
        table,
        Map.of(
            region, new Member(added, State.CREATING, overridesIn(action, Overrides.NONE, table))));
  }

  private Overrides overridesIn(Parameters action, Overrides before, TableDraft table) {
    long readUnits =
        action
            .structure("ProvisionedThroughputOverride")
            .number("ReadCapacityUnits", 1, Throughput.TABLE_QUOTA, before.readUnits());
    String tableClass =
        action.has("TableClassOverride")
            ? action.oneOf("TableClassOverride", "STANDARD", "STANDARD_INFREQUENT_ACCESS")
            : before.tableClass();
    request.check();
    for (String name : List.of("GlobalSecondaryIndexes", "OnDemandThroughputOverride")) {
      if (!action.json().path(name).isEmpty()) {
        throw DynamoException.validation(
            "Flywheel's bundled store does not support a replica's "
                + name
                + ". Call UpdateTable in its own region.");
      }
    }
    return new Overrides(Math.max(table.stamp(), before.stamp() + 1), readUnits, tableClass);
  }
}
