package dev.flywheel.store.table;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.protocol.table.TableNames;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.TableDraft;
import dev.flywheel.store.catalog.Throughput;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Creates, describes, lists and deletes tables. */
public final class TableOperations {
  private static final int PAGE = 100;
  private static final long ACCOUNT_QUOTA = 80_000;

  private final CatalogEditor editor;
  private final boolean enforceCapacity;

  public TableOperations(CatalogEditor editor, boolean enforceCapacity) {
    this.editor = editor;
    this.enforceCapacity = enforceCapacity;
  }

  public ObjectNode create(Parameters request) {
    return describeNew(create(request, draft -> {}));
  }

  public static ObjectNode describeNew(Table table) {
    return Json.object().set("TableDescription", TableDescription.of(table, "CREATING"));
  }

  /** Creates the table that a CreateTable request describes, with whatever the edit adds. */
  public Table create(Parameters request, Consumer<TableDraft> edit) {
    String name = nameOf(request);
    if (TableNames.isArn(name)) {
      name = ownName(name);
    }
    request.require("AttributeDefinitions");
    KeyDefinitions definitions = new KeyDefinitions(request);
    List<KeyDefinitions.Element> elements = KeyDefinitions.elements(request, false);
    List<IndexRequest> indexes = new ArrayList<>(indexes(request, "LocalSecondaryIndexes", false));
    indexes.addAll(indexes(request, "GlobalSecondaryIndexes", true));
    boolean onDemand = ThroughputRequest.onDemand(request, false);
    ThroughputRequest units = ThroughputRequest.read(request);
    request.check();
    TableOptions.refuseUnsupported(request);
    Throughput throughput = units.applyTo(Throughput.ON_DEMAND, onDemand, null);
    if (elements.size() > definitions.types().size()) {
      throw DynamoException.validation(
          "Invalid KeySchema: Some index key attribute have no definition");
    }
    return editor.create(
        name,
        definitions.resolve(elements, false),
        throughput,
        enforceCapacity ? throughput.partitions() : 1,
        draft -> {
          indexes.forEach(index -> index.addTo(draft, definitions, false));
          definitions.requireAllUsed(!indexes.isEmpty());
          TableOptions.apply(request, draft, true);
          TagOperations.add(request, draft);
          edit.accept(draft);
        });
  }

  /** The edit adds what is to outlive the table. */
  public ObjectNode delete(Parameters request, Consumer<TableDraft> edit) {
    Table table =
        editor.drop(
            nameOf(request),
            draft -> {
              if (draft.settings.deletionProtection()) {
                throw DynamoException.validation(
                    "Resource cannot be deleted as it is currently protected against deletion. Disable deletion protection first.");
              }
              edit.accept(draft);
            });
    return Json.object().set("TableDescription", TableDescription.ofDeleted(table));
  }

  public static ObjectNode describe(Parameters request, Catalog catalog) {
    return Json.object().set("Table", TableDescription.of(catalog.requireNamed(nameOf(request))));
  }

  public static ObjectNode list(Parameters request, Catalog catalog) {
    long limit = request.number("Limit", 1, PAGE, PAGE);
    String start = request.name("ExclusiveStartTableName");
    request.check();
    List<String> names =
        catalog.tables().tailMap(start == null ? "" : start, false).keySet().stream()
            .limit(limit + 1)
            .toList();
    ObjectNode reply = Json.object();
    names.stream().limit(limit).forEach(reply.putArray("TableNames")::add);
    return names.size() > limit
        ? reply.put("LastEvaluatedTableName", names.get((int) limit - 1))
        : reply;
  }

  /** DynamoDB's default quotas. */
  public static ObjectNode limits() {
    return Json.object()
        .put("AccountMaxReadCapacityUnits", ACCOUNT_QUOTA)
        .put("AccountMaxWriteCapacityUnits", ACCOUNT_QUOTA)
        .put("TableMaxReadCapacityUnits", Throughput.TABLE_QUOTA)
        .put("TableMaxWriteCapacityUnits", Throughput.TABLE_QUOTA);
  }

  public static String nameOf(Parameters request) {
    if (!request.has("TableName")) {
      throw DynamoException.validation(
          "The parameter 'TableName' is required but was not present in the request");
    }
    return request.tableName();
  }

  private String ownName(String arn) {
    String prefix = Arns.table(editor.exclusively(Catalog::region), "");
    String name = TableNames.nameIn(arn);
    if (!arn.equals(prefix + name)) {
      throw DynamoException.validation("A table's ARN must start with " + prefix);
    }
    Parameters bare = new Parameters(Json.object().put("TableName", name));
    bare.name("TableName");
    bare.check();
    return name;
  }

  static List<IndexRequest> indexes(Parameters request, String name, boolean global) {
    List<Parameters> indexes = request.structures(name, 0, 1000);
    if (request.has(name) && indexes.isEmpty()) {
      request.check();
      throw DynamoException.invalidParameter("List of " + name + " is empty");
    }
    return indexes.stream().map(index -> IndexRequest.read(index, global)).toList();
  }
}
