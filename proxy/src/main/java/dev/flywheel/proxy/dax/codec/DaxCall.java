package dev.flywheel.proxy.dax.codec;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.dax.cbor.Cbor;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A call of one of the ten data operations.
 *
 * @param fromGo whether Go's client sent it, which has a habit that {@link PageCalls} allows for
 */
public record DaxCall(Method method, List<Cbor> arguments, boolean fromGo) {
  /** No valid call has more keys than this, so none has more tables. */
  private static final int MAX_TABLES = 100;

  /** The tables whose schemas are needed to {@link #translate} it. */
  public Set<String> tables() {
    Stream<Cbor> names =
        switch (method) {
          case BATCH_GET_ITEM, BATCH_WRITE_ITEM ->
              arguments.get(0).asEntries().stream().map(Map.Entry::getKey);
          case TRANSACT_GET_ITEMS -> arguments.get(0).asList().stream();
          case TRANSACT_WRITE_ITEMS -> arguments.get(1).asList().stream();
          default -> Stream.of(arguments.get(0));
        };
    Set<String> tables =
        names.map(Cbor::asText).collect(Collectors.toCollection(LinkedHashSet::new));
    if (tables.size() > MAX_TABLES) {
      throw DynamoException.validation("Too many tables requested: the limit is " + MAX_TABLES);
    }
    return tables;
  }

  /**
   * Takes room for what it builds.
   *
   * @throws DynamoException if the call is invalid, or there is no room
   * @throws MalformedException if no client would send it
   */
  public Translation translate(Definitions definitions, MemoryBudget.Share room) {
    Decoder decoder = new Decoder(definitions, room);
    return switch (method) {
      case GET_ITEM, PUT_ITEM, UPDATE_ITEM, DELETE_ITEM -> ItemCalls.translate(this, decoder);
      case QUERY, SCAN -> PageCalls.translate(this, decoder);
      case BATCH_GET_ITEM -> BatchCalls.get(this, decoder);
      case BATCH_WRITE_ITEM -> BatchCalls.write(this, decoder);
      case TRANSACT_GET_ITEMS -> TransactionCalls.get(this, decoder);
      case TRANSACT_WRITE_ITEMS -> TransactionCalls.write(this, decoder);
      default -> throw new IllegalStateException(method + " is no data operation");
    };
  }

  /** See {@link Options#read}. */
  Options options(ObjectNode request, ExpressionText expressions) {
    return Options.read(arguments.get(arguments.size() - 1), request, expressions);
  }
}
