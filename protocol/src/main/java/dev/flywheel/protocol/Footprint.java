package dev.flywheel.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.partiql.Statement;
import dev.flywheel.protocol.partiql.StatementsRequest;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.table.KeySchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a call may read or change. Access, cache and store all go by this one account of it.
 *
 * @param effect for PartiQL, whether its statements read or write items
 * @param tables the names or ARNs of the tables that it acts on, as the request spells them; null
 *     if it may act on any
 * @param understood whether the call is valid and has only parameters that we know. If not, it may
 *     do anything of its effect to its tables.
 * @param targets the items that an understood write acts on
 */
public record Footprint(
    Effect effect, @Nullable Set<String> tables, boolean understood, List<Target> targets) {

  /**
   * One item that a write acts on.
   *
   * @param write needs the key schema, since a statement does not say which attributes are its key.
   *     It throws {@link DynamoException} if the statement names no single item.
   */
  public record Target(String tableName, Function<KeySchema, ItemWrite> write) {}

  /** The one table that the call acts on, if there is just one. */
  public @Nullable String onlyTable() {
    return tables != null && tables.size() == 1 ? tables.iterator().next() : null;
  }

  static Footprint of(Request request) {
    Operation operation = request.operation();
    Call call = request.call();
    JsonNode json;
    try {
      json = request.json();
    } catch (DynamoException unreadable) {
      json = MissingNode.getInstance();
    }
    boolean understood = !(call instanceof Call.Invalid) && KnownParameters.cover(operation, json);
    if (call instanceof Call.Statements partiql) {
      return ofStatements(partiql.statements().statements(), understood);
    }
    return new Footprint(
        operation.effect() == Effect.RUNS_STATEMENTS ? Effect.WRITES_ITEMS : operation.effect(),
        NamedTables.in(operation, json),
        understood,
        understood ? targets(writesOf(call)) : List.of());
  }

  private static List<ItemWrite> writesOf(Call call) {
    if (call instanceof Call.WriteItem single) {
      return List.of(single.write());
    }
    if (call instanceof Call.BatchWriteItem batch) {
      return batch.batch().writes();
    }
    return call instanceof Call.TransactWriteItems all ? all.transaction().writes() : List.of();
  }

  private static Footprint ofStatements(
      List<StatementsRequest.Source> sources, boolean understood) {
    Set<String> tables = new HashSet<>();
    List<Target> targets = new ArrayList<>();
    boolean writes = false;
    boolean allParsed = true;
    for (StatementsRequest.Source source : sources) {
      try {
        Statement statement = source.parse();
        tables.add(statement.tableName());
        writes |= statement.writes();
        if (!source.isSelect()) {
          targets.add(new Target(statement.tableName(), key -> statement.toWrite(key, false)));
        }
      } catch (DynamoException unparsed) {
        // The backend may understand more PartiQL than we do.
        allParsed = false;
        writes |= !source.isSelect();
      }
    }
    return new Footprint(
        writes ? Effect.WRITES_ITEMS : Effect.READS_ITEMS,
        allParsed ? tables : null,
        understood && allParsed,
        writes && understood && allParsed ? targets : List.of());
  }

  private static List<Target> targets(List<ItemWrite> writes) {
    List<Target> targets = new ArrayList<>(writes.size());
    for (ItemWrite write : writes) {
      targets.add(new Target(write.tableName(), key -> write));
    }
    return targets;
  }
}
