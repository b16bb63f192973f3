package dev.flywheel.tools.check;

import static dev.flywheel.tools.client.Requests.bind;
import static dev.flywheel.tools.client.Requests.wrap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.check.History.Outcome;
import dev.flywheel.tools.check.Write.State;
import dev.flywheel.tools.client.Requests;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Writes one client's share of the items, in every way there is, and keeps their histories. */
final class ItemWriter {
  private static final List<String> RETURN_VALUES =
      List.of("NONE", "ALL_OLD", "ALL_NEW", "UPDATED_OLD", "UPDATED_NEW");

  private final Run run;
  private final Requests requests;
  private final Connections connections;
  private final RandomGenerator random;
  private final int[] owned;

  ItemWriter(Run run, int client, Connections connections, RandomGenerator random) {
    this.run = run;
    this.requests = run.requests;
    this.connections = connections;
    this.random = random;
    owned =
        IntStream.range(0, Layout.ITEMS).filter(i -> i % run.settings.clients == client).toArray();
  }

  /** Makes one request, and gives an item's state before it and in it, to be read back. */
  List<Write> write() {
    int endpoint = random.nextInt(run.endpoints.size());
    int position = random.nextInt(owned.length);
    int other = owned[(position + random.nextInt(1, owned.length)) % owned.length];
    Change change = begin(owned[position], endpoint);
    switch (random.nextInt(16)) {
      case 0, 1 -> {
        List<Change> both = List.of(change, begin(other, endpoint));
        List<ObjectNode> entries = both.stream().map(Change::batchEntry).toList();
        send(Operation.BATCH_WRITE_ITEM, requests.batchWrite(entries), both);
      }
      case 2, 3 -> {
        List<Change> both = List.of(change, begin(other, endpoint));
        List<ObjectNode> actions = both.stream().map(c -> c.action(random.nextBoolean())).toList();
        send(Operation.TRANSACT_WRITE_ITEMS, Requests.transaction(actions), both);
      }
      case 4 -> send(Operation.EXECUTE_STATEMENT, change.statement(), List.of(change));
      case 5 -> sendStatements(List.of(change, begin(other, endpoint)));
      case 6 -> sendFailing(change, other);
      default -> {
        Operation operation = singleOperation(change);
        send(operation, singleRequest(operation, change), List.of(change));
      }
    }
    return List.of(change.before(), change.write());
  }

  private Change begin(int item, int endpoint) {
    History history = run.histories.get(item);
    Write before = history.lastAcknowledged();
    State state = State.draw(random, run.firstIndexKey());
    if (random.nextInt(5) == 0) {
      state = State.DELETED;
    } else if (before.state().exists() && random.nextBoolean()) {
      state = before.state().nudgedTowards(state, random);
    }
    return new Change(requests, before, history.begin(state, endpoint, System.nanoTime()));
  }

  private Operation singleOperation(Change change) {
    if (change.deletes()) {
      return Operation.DELETE_ITEM;
    }
    return random.nextInt(3) == 0 ? Operation.PUT_ITEM : Operation.UPDATE_ITEM;
  }

  private ObjectNode singleRequest(Operation operation, Change change) {
    ObjectNode request =
        switch (operation) {
          case PUT_ITEM -> change.put();
          case DELETE_ITEM -> change.delete();
          default -> random.nextInt(3) == 0 ? change.updateAll() : change.update();
        };
    int choices = operation == Operation.UPDATE_ITEM ? RETURN_VALUES.size() : 2;
    return random.nextBoolean()
        ? request
        : request.put("ReturnValues", RETURN_VALUES.get(random.nextInt(choices)));
  }

  private void sendStatements(List<Change> changes) {
    ArrayNode statements = Json.array().addAll(changes.stream().map(Change::statement).toList());
    if (random.nextBoolean()) {
      send(Operation.BATCH_EXECUTE_STATEMENT, Json.object().set("Statements", statements), changes);
    } else {
      ObjectNode transaction = Json.object().set("TransactStatements", statements);
      send(Operation.EXECUTE_TRANSACTION, transaction, changes);
    }
  }

  /** Sends a write whose condition is never true. Whatever the reply, no read may show it. */
  private void sendFailing(Change change, int other) {
    Write write = change.write();
    run.histories.get(write.item()).end(write, Outcome.REFUSED, System.nanoTime());
    Operation operation = singleOperation(change);
    ObjectNode request;
    ErrorType expected = ErrorType.CONDITIONAL_CHECK_FAILED;
    if (random.nextInt(4) == 0) {
      ObjectNode check = wrap("ConditionCheck", failing(requests.onKey(Layout.key(other))));
      request = Requests.transaction(List.of(change.action(true), check));
      operation = Operation.TRANSACT_WRITE_ITEMS;
      expected = ErrorType.TRANSACTION_CANCELED;
    } else {
      request = failing(singleRequest(operation, change));
    }
    run.tally.write(connections.callExpecting(expected, write.endpoint(), operation, request));
  }

  private ObjectNode failing(ObjectNode request) {
    String never = Requests.VERSION + " < :zero";
    String present = request.path("ConditionExpression").asText();
    request.put("ConditionExpression", present.isEmpty() ? never : present + " AND " + never);
    if (random.nextBoolean()) {
      request.put("ReturnValuesOnConditionCheckFailure", "ALL_OLD");
    }
    return bind(request, ":zero", Requests.number(0));
  }

  private void send(Operation operation, ObjectNode body, List<Change> changes) {
    Reply reply = connections.call(changes.get(0).write().endpoint(), operation, body);
    long now = System.nanoTime();
    run.tally.write(reply.isOk());
    for (int i = 0; i < changes.size(); i++) {
      Write write = changes.get(i).write();
      run.histories.get(write.item()).end(write, outcome(operation, reply, changes, i), now);
    }
  }

  private Outcome outcome(Operation operation, Reply reply, List<Change> changes, int index) {
    if (!reply.isOk()) {
      // "In progress" means that a copy of this request is still running.
      return reply.outcomeUnknown() || reply.is(ErrorType.TRANSACTION_IN_PROGRESS)
          ? Outcome.UNKNOWN
          : Outcome.REFUSED;
    }
    if (operation == Operation.BATCH_WRITE_ITEM) {
      for (JsonNode entry : reply.json().path("UnprocessedItems").path(requests.table())) {
        if (entry.equals(changes.get(index).batchEntry())) {
          return Outcome.REFUSED;
        }
      }
    } else if (operation == Operation.BATCH_EXECUTE_STATEMENT) {
      String error = reply.json().path("Responses").path(index).at("/Error/Code").asText();
      if (!error.isEmpty()) {
        run.tally.error(error + " in a batch of statements");
        return error.equals("InternalServerError") ? Outcome.UNKNOWN : Outcome.REFUSED;
      }
    }
    return Outcome.ACKNOWLEDGED;
  }
}
