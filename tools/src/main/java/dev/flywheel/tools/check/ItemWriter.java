package dev.flywheel.tools.check;

import static dev.flywheel.tools.client.Requests.bind;
import static dev.flywheel.tools.client.Requests.number;
import static dev.flywheel.tools.client.Requests.wrap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.tools.check.History.Outcome;
import dev.flywheel.tools.client.Requests;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Writes one client's share of the items, in every way there is, and keeps their histories. */
final class ItemWriter {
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

  /** Makes one request, and gives the item's state before it and after it, to be read back. */
  List<Write> write(int endpoint) {
    int position = random.nextInt(owned.length);
    History history = run.histories.get(owned[position]);
    History other =
        run.histories.get(owned[(position + random.nextInt(1, owned.length)) % owned.length]);
    Write before = history.lastAcknowledged();
    switch (random.nextInt(6)) {
      case 0 -> {
        Write write = begin(history, moved(), endpoint);
        send(Operation.PUT_ITEM, requests.put(write.toItem()), List.of(write));
      }
      case 1 -> {
        Write write = begin(history, Write.State.DELETED, endpoint);
        send(Operation.DELETE_ITEM, requests.onKey(Layout.key(write.item())), List.of(write));
      }
      case 2 -> {
        List<Write> writes = List.of(beginAny(history, endpoint), beginAny(other, endpoint));
        send(
            Operation.BATCH_WRITE_ITEM,
            requests.batchWrite(writes.stream().map(ItemWriter::batchEntry).toList()),
            writes);
      }
      case 3 -> {
        List<Write> writes = List.of(beginAny(history, endpoint), beginAny(other, endpoint));
        send(
            Operation.TRANSACT_WRITE_ITEMS,
            Requests.transaction(writes.stream().map(this::action).toList()),
            writes);
      }
      default -> {
        boolean inPlace = before.state().exists() && random.nextBoolean();
        Write write = begin(history, inPlace ? before.state() : moved(), endpoint);
        send(
            Operation.UPDATE_ITEM,
            inPlace ? updateInPlace(write, before) : update(write),
            List.of(write));
      }
    }
    return List.of(before, history.lastAcknowledged());
  }

  private void send(Operation operation, ObjectNode body, List<Write> writes) {
    Reply reply = connections.call(writes.get(0).endpoint(), operation, body);
    long now = System.nanoTime();
    run.tally.write(reply.isOk());
    for (Write write : writes) {
      run.histories.get(write.item()).end(write, outcome(operation, reply, write), now);
    }
  }

  private Outcome outcome(Operation operation, Reply reply, Write write) {
    if (!reply.isOk()) {
      // A token that is in progress means that a copy of the request is, too.
      return reply.outcomeUnknown() || reply.is(ErrorType.TRANSACTION_IN_PROGRESS)
          ? Outcome.UNKNOWN
          : Outcome.REFUSED;
    }
    if (operation == Operation.BATCH_WRITE_ITEM) {
      for (var entry : reply.json().path("UnprocessedItems").path(requests.table())) {
        if (entry.equals(batchEntry(write))) {
          return Outcome.REFUSED;
        }
      }
    }
    return Outcome.ACKNOWLEDGED;
  }

  private Write beginAny(History history, int endpoint) {
    return begin(history, random.nextInt(4) == 0 ? Write.State.DELETED : moved(), endpoint);
  }

  private static Write begin(History history, Write.State state, int endpoint) {
    return history.begin(state, endpoint, System.nanoTime());
  }

  private Write.State moved() {
    return new Write.State(
        true, random.nextInt(Layout.GLOBAL_KEYS), random.nextInt(Layout.LOCAL_KEYS));
  }

  private static ObjectNode batchEntry(Write write) {
    return write.state().exists()
        ? Requests.putRequest(write.toItem())
        : Requests.deleteRequest(Layout.key(write.item()));
  }

  private ObjectNode action(Write write) {
    if (!write.state().exists()) {
      return wrap("Delete", requests.onKey(Layout.key(write.item())));
    }
    return random.nextBoolean()
        ? wrap("Put", requests.put(write.toItem()))
        : wrap("Update", update(write));
  }

  private ObjectNode update(Write write) {
    ObjectNode update =
        requests.update(
            Layout.key(write.item()),
            "SET "
                + Layout.VERSION
                + " = :v, "
                + Requests.GLOBAL
                + " = :g, "
                + Requests.LOCAL
                + " = :l");
    bind(update, ":g", Requests.string(Layout.globalKey(write.state().global())));
    bind(update, ":l", number(write.state().local()));
    return bind(update, ":v", number(write.version()));
  }

  /** Names no index key. The condition keeps the keys known, whatever landed late in between. */
  private ObjectNode updateInPlace(Write write, Write before) {
    ObjectNode update =
        requests
            .update(Layout.key(write.item()), "SET " + Layout.VERSION + " = :v")
            .put("ConditionExpression", Layout.VERSION + " = :before");
    bind(update, ":before", number(before.version()));
    return bind(update, ":v", number(write.version()));
  }
}
