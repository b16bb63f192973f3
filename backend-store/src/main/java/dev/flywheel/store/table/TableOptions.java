package dev.flywheel.store.table;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.catalog.TableDraft;
import java.util.List;
import java.util.Objects;

/** The stream and the settings, which CreateTable and UpdateTable spell alike. */
final class TableOptions {
  private static final List<String> UNSUPPORTED =
      List.of(
          "GlobalTableWitnessUpdates",
          "GlobalTableSourceArn",
          "ResourcePolicy",
          "VectorIndexes",
          "VectorIndexUpdates");

  private TableOptions() {}

  static void refuseUnsupported(Parameters request) {
    if (request.oneOf("MultiRegionConsistency", "EVENTUAL", "STRONG").equals("STRONG")) {
      throw DynamoException.validation(
          "Flywheel's bundled store does not support strong multi-Region consistency");
    }
    for (String name : UNSUPPORTED) {
      if (request.has(name)) {
        throw DynamoException.validation("Flywheel's bundled store does not support " + name);
      }
    }
  }

  static void apply(Parameters request, TableDraft table, boolean isNew) {
    if (request.has("StreamSpecification")) {
      applyStream(request.structure("StreamSpecification"), table, isNew);
    }
    TableDefinition.Settings old = table.settings;
    String kmsKey = old.kmsKey();
    if (request.has("SSESpecification")) {
      Parameters encryption = request.structure("SSESpecification");
      kmsKey =
          encryption.flag("Enabled", false)
              ? Objects.requireNonNullElse(
                  encryption.text("KMSMasterKeyId", 1, 2048), "alias/aws/dynamodb")
              : null;
    }
    table.settings =
        new TableDefinition.Settings(
            request.flag("DeletionProtectionEnabled", old.deletionProtection()),
            request.has("TableClass")
                ? request.oneOf("TableClass", "STANDARD", "STANDARD_INFREQUENT_ACCESS")
                : old.tableClass(),
            kmsKey,
            table.throughput.onDemand() && !table.base().throughput().onDemand()
                ? table.now()
                : old.onDemandSince());
    request.check();
  }

  private static void applyStream(Parameters stream, TableDraft table, boolean isNew) {
    stream.require("StreamEnabled");
    boolean enable = stream.flag("StreamEnabled", false);
    StreamDefinition.ViewType viewType =
        stream.choice("StreamViewType", StreamDefinition.ViewType.KEYS_ONLY);
    stream.check();
    if (enable != stream.has("StreamViewType")) {
      throw DynamoException.invalidParameter(
          enable
              ? "StreamViewType is required when StreamEnabled is true"
              : "StreamViewType cannot be specified when StreamEnabled is false");
    }
    if (!isNew && enable == table.streamEnabled()) {
      throw DynamoException.validation(
          (enable
                  ? "Table already has an enabled stream"
                  : "Table already has no stream to disable")
              + ": TableName: "
              + table.base().name());
    }
    if (table.replication != null) {
      throw DynamoException.validation("The stream of a global table cannot be disabled");
    }
    if (enable) {
      table.enableStream(viewType);
    } else {
      table.disableStream();
    }
  }
}
