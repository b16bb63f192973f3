package dev.flywheel.store.table;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.TableDefinition;

/** UpdateTimeToLive and DescribeTimeToLive. */
public final class TimeToLiveOperations {
  private static final String SPECIFICATION = "TimeToLiveSpecification";

  private TimeToLiveOperations() {}

  public static ObjectNode update(Parameters request, CatalogEditor editor) {
    String name = TableOperations.nameOf(request);
    request.require(SPECIFICATION);
    request.check();
    Parameters specification = request.structure(SPECIFICATION);
    specification.require("Enabled");
    boolean enable = specification.flag("Enabled", false);
    String attribute = specification.requiredText("AttributeName", 1, 255);
    request.check();
    editor.alter(
        name,
        table -> {
          table.requireCreated(ErrorType.RESOURCE_IN_USE);
          TableDefinition.TimeToLive current = table.timeToLive;
          if (current != null && !current.attribute().equals(attribute)) {
            throw DynamoException.validation(
                "TimeToLive is active on a different AttributeName: current AttributeName is "
                    + current.attribute());
          }
          if (enable == (current != null)) {
            throw DynamoException.validation(
                "TimeToLive is already " + (enable ? "enabled" : "disabled"));
          }
          table.timeToLive =
              enable ? new TableDefinition.TimeToLive(table.newId(), attribute, true) : null;
        });
    ObjectNode reply = Json.object();
    reply.putObject(SPECIFICATION).put("AttributeName", attribute).put("Enabled", enable);
    return reply;
  }

  public static ObjectNode describe(Parameters request, Catalog catalog) {
    TableDefinition.TimeToLive ttl =
        catalog.requireNamed(TableOperations.nameOf(request)).definition().timeToLive();
    ObjectNode reply = Json.object();
    ObjectNode description =
        reply
            .putObject("TimeToLiveDescription")
            .put("TimeToLiveStatus", ttl == null ? "DISABLED" : "ENABLED");
    if (ttl != null) {
      description.put("AttributeName", ttl.attribute());
    }
    return reply;
  }
}
