package dev.flywheel.store.replica;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Replication;
import dev.flywheel.store.catalog.TableDefinition;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.catalog.Version;
import dev.flywheel.store.table.TableRequests;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings another replica's settings into this one. The last writer wins for each part by itself, so
 * that changes to different parts in two regions are all kept.
 */
final class SharedSettings {
  private static final String INDEXES = "GlobalSecondaryIndexes";
  private static final String PROVISIONED = "ProvisionedThroughput";
  private static final List<String> CAPACITIES = List.of(PROVISIONED, "OnDemandThroughput");

  private final Replication known;
  private final Message message;
  private final ObjectNode own;

  private SharedSettings(Replication known, Message message, ObjectNode own) {
    this.known = known;
    this.message = message;
    this.own = own;
  }

  static void adopt(TableDraft draft, Replication known, Message message) {
    SharedSettings settings =
        new SharedSettings(known, message, TableRequests.toCreate(draft.table()));
    TableRequests.conform(draft, new Parameters(settings.mergedRequest()));
    if (settings.isNewer(Replication.TIME_TO_LIVE)) {
      setTimeToLive(draft, message.timeToLive());
    }
    draft.replication = known.mergingSettings(message.settings());
  }

  static void setTimeToLive(TableDraft draft, @Nullable String attribute) {
    if (attribute == null) {
      draft.timeToLive = null;
    } else if (draft.timeToLive == null || !draft.timeToLive.attribute().equals(attribute)) {
      draft.timeToLive = new TableDefinition.TimeToLive(draft.newId(), attribute, true);
    }
  }

  /** The CreateTable request that has the later of each part. */
  private ObjectNode mergedRequest() {
    ObjectNode merged = later(Replication.CAPACITY).deepCopy();
    Set<JsonNode> attributes = new LinkedHashSet<>(attributesOf(own, own));
    ArrayNode indexes = merged.putArray(INDEXES);
    for (String name :
        Stream.of(own, message.create())
            .flatMap(request -> request.path(INDEXES).findValuesAsText("IndexName").stream())
            .distinct()
            .toList()) {
      ObjectNode source = later(Replication.indexPart(name));
      ObjectNode index = indexIn(source, name);
      if (index == null) {
        continue;
      }
      ObjectNode capacity = indexIn(later(Replication.indexCapacityPart(name)), name);
      if (capacity != null) {
        index.remove(CAPACITIES).setAll(capacity.retain(CAPACITIES));
      }
      // It was made on demand in one region, while the other switched to provisioned capacity.
      if (!index.has(PROVISIONED) && merged.has(PROVISIONED)) {
        index.set(PROVISIONED, merged.get(PROVISIONED));
      }
      indexes.add(index);
      attributes.addAll(attributesOf(index, source));
    }
    merged.putArray("AttributeDefinitions").addAll(attributes);
    TableRequests.setBillingMode(merged, merged.path("BillingMode").asText());
    TableRequests.dropUnused(merged);
    return merged;
  }

  private boolean isNewer(String part) {
    return message.settings().getOrDefault(part, Version.FIRST).beats(known.versionOf(part));
  }

  private ObjectNode later(String part) {
    return isNewer(part) ? message.create() : own;
  }

  /** A copy, or null if the request has no such index. */
  private static @Nullable ObjectNode indexIn(ObjectNode request, String name) {
    return request
        .path(INDEXES)
        .valueStream()
        .filter(index -> index.isObject() && index.path("IndexName").asText().equals(name))
        .findAny()
        .map(index -> ((ObjectNode) index).deepCopy())
        .orElse(null);
  }

  /** The request's definitions of the attributes in a table's or an index's key. */
  private static List<JsonNode> attributesOf(JsonNode keyed, ObjectNode request) {
    List<String> names = keyed.path("KeySchema").findValuesAsText("AttributeName");
    return request
        .path("AttributeDefinitions")
        .valueStream()
        .filter(attribute -> names.contains(attribute.path("AttributeName").asText()))
        .toList();
  }
}
