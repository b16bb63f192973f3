package dev.flywheel.store.kinesis;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.kinesis.Destination.Status;
import dev.flywheel.store.table.TableOperations;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The four operations on a table's Kinesis streaming destination. */
public final class Destinations {
  private static final String ENABLE = "EnableKinesisStreamingConfiguration";
  private static final String UPDATE = "UpdateKinesisStreamingConfiguration";

  private final StoreParts parts;
  private final boolean hasEndpoint;

  public Destinations(StoreParts parts, boolean hasEndpoint) {
    this.parts = parts;
    this.hasEndpoint = hasEndpoint;
  }

  public ObjectNode enable(Parameters request) {
    boolean micros = microsIn(request.structure(ENABLE));
    String arn = streamArnIn(request);
    if (!hasEndpoint) {
      throw DynamoException.validation(
          "This store has no Kinesis to deliver to. Start it with --kinesis-endpoint URL");
    }
    return parts
        .editor()
        .exclusively(
            catalog -> {
              Table table = catalog.requireNamed(TableOperations.nameOf(request));
              List<Resource> earlier = of(table, catalog).toList();
              if (earlier.stream().anyMatch(Resource::running)) {
                throw DynamoException.validation(
                    "Table is not in a valid state to enable Kinesis Streaming Destination: it has one that is not yet DISABLED");
              }
              Destination destination =
                  new Destination(
                      table.name(), table.definition().id(), arn, micros, Status.ENABLING, null);
              parts
                  .editor()
                  .alter(
                      table.name(),
                      draft -> {
                        draft.requireCreated(ErrorType.RESOURCE_IN_USE);
                        draft.kinesisLog = draft.newId();
                        draft.resources.add(
                            Destination.KIND.create(draft.kinesisLog, destination).started());
                      });
              earlier.stream()
                  .filter(one -> Destination.KIND.stateOf(one).streamArn().equals(arn))
                  .forEach(one -> parts.editor().remove(one.id()));
              return reply(destination, "ENABLING", ENABLE);
            });
  }

  public ObjectNode disable(Parameters request) {
    return reply(
        change(
            request,
            (draft, old) -> {
              draft.kinesisLog = 0;
              return old.in(Status.DISABLING, null);
            }),
        "DISABLING",
        ENABLE);
  }

  public ObjectNode update(Parameters request) {
    request.structure(UPDATE).require(Destination.PRECISION);
    boolean micros = microsIn(request.structure(UPDATE));
    return reply(
        change(
            request,
            (draft, old) ->
                new Destination(
                    old.table(), old.tableId(), old.streamArn(), micros, old.status(), null)),
        "UPDATING",
        UPDATE);
  }

  public static ObjectNode describe(Parameters request, Catalog catalog) {
    Table table = catalog.requireNamed(TableOperations.nameOf(request));
    ObjectNode reply = Json.object().put("TableName", table.name());
    ArrayNode list = reply.putArray("KinesisDataStreamDestinations");
    of(table, catalog)
        .map(Destination.KIND::stateOf)
        .forEach(
            one -> {
              ObjectNode json =
                  list.addObject()
                      .put("StreamArn", one.streamArn())
                      .put("DestinationStatus", one.status().name())
                      .put(Destination.PRECISION, one.precision());
              if (one.problem() != null) {
                json.put("DestinationStatusDescription", one.problem());
              }
            });
    return reply;
  }

  /** Changes the table's enabled destination, which the request must name. */
  private Destination change(
      Parameters request, BiFunction<TableDraft, Destination, Destination> edit) {
    String arn = streamArnIn(request);
    return parts
        .editor()
        .exclusively(
            catalog -> {
              Table table = catalog.requireNamed(TableOperations.nameOf(request));
              Resource resource = Destination.KIND.find(catalog, table.definition().kinesisLog());
              if (resource == null || !Destination.KIND.stateOf(resource).streamArn().equals(arn)) {
                throw DynamoException.validation(
                    "Table is not in a valid state: that stream is not its Kinesis Streaming Destination");
              }
              parts
                  .editor()
                  .alter(
                      table.name(),
                      draft ->
                          draft.resources.add(
                              Destination.KIND.with(
                                  resource,
                                  edit.apply(draft, Destination.KIND.stateOf(resource)))));
              return Destination.KIND.stateOf(
                  requireNonNull(
                      Destination.KIND.find(parts.ledger().latestCatalog(), resource.id())));
            });
  }

  private static Stream<Resource> of(Table table, Catalog catalog) {
    return Destination.KIND
        .in(catalog)
        .filter(one -> Destination.KIND.stateOf(one).tableId() == table.definition().id());
  }

  /** Only the stream's name is used, so an ARN cannot choose where the store connects. */
  private static String streamArnIn(Parameters request) {
    String arn = request.requiredText("StreamArn", 37, 1024);
    request.check();
    if (!arn.matches("arn:[\\w-]+:kinesis:[\\w-]*:\\d*:stream/[\\w.-]{1,128}")) {
      throw DynamoException.validation(
          "Invalid StreamArn: it is not that of a Kinesis data stream");
    }
    return arn;
  }

  private static boolean microsIn(Parameters configuration) {
    return configuration
        .oneOf(Destination.PRECISION, "MILLISECOND", "MICROSECOND")
        .equals("MICROSECOND");
  }

  private static ObjectNode reply(Destination destination, String status, String configuration) {
    ObjectNode reply =
        Json.object()
            .put("TableName", destination.table())
            .put("StreamArn", destination.streamArn())
            .put("DestinationStatus", status);
    reply.putObject(configuration).put(Destination.PRECISION, destination.precision());
    return reply;
  }
}
