package dev.flywheel.tools.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A table with a random name, which is deleted when it is closed or the JVM is interrupted. */
public final class ScratchTable implements AutoCloseable {
  /** What a table may have beside its primary key. {@link Requests} names the attributes. */
  public enum Feature {
    GLOBAL_INDEX,
    SCORE_INDEX,
    UNSORTED_INDEX,
    LOCAL_INDEX,
    STREAM
  }

  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final int ATTEMPTS = 10;
  private static final int BATCH_SIZE = 25;
  private static final int LOADERS = 8;
  private static final Set<String> PASSING_ERRORS =
      Set.of(
          ErrorType.THROTTLING.wireName(),
          ErrorType.PROVISIONED_THROUGHPUT_EXCEEDED.wireName(),
          ErrorType.LIMIT_EXCEEDED.wireName(),
          ErrorType.RESOURCE_IN_USE.wireName());

  private final Endpoint endpoint;
  private final Requests requests;
  private final Cleanup removal = Cleanup.onExit(this::delete);

  private ScratchTable(Endpoint endpoint, String name) {
    this.requests = new Requests(name);
    this.endpoint = endpoint;
  }

  /** Creates the table, and waits until it is active. */
  public static ScratchTable create(Endpoint endpoint, Set<Feature> features) throws IOException {
    return create(
        endpoint, "flywheel-scratch-" + UUID.randomUUID().toString().substring(24), features);
  }

  /** Only for a throwaway server: a table that already has this name is taken over. */
  public static ScratchTable create(Endpoint endpoint, String name, Set<Feature> features)
      throws IOException {
    ScratchTable table = new ScratchTable(endpoint, name);
    try (RawClient client = new RawClient(endpoint)) {
      // "In use" can only be our own earlier attempt, whose reply was lost.
      insist(
          client,
          Operation.CREATE_TABLE,
          ScratchDefinition.of(table.requests, features),
          reply -> reply.isOk() || reply.is(ErrorType.RESOURCE_IN_USE));
    } catch (IOException e) {
      table.abandon();
      throw e;
    }
    table.awaitActive(endpoint);
    return table;
  }

  /** Waits until the table is active as seen through an endpoint, which proves that it has it. */
  public void awaitActive(Endpoint through) throws IOException {
    try (RawClient client = new RawClient(through)) {
      insist(
          client,
          Operation.DESCRIBE_TABLE,
          requests.onTable(),
          reply -> reply.isOk() && reply.json().at("/Table/TableStatus").asText().equals("ACTIVE"));
    }
  }

  public Requests requests() {
    return requests;
  }

  /** Writes the items numbered from {@code from} up to {@code to}, in parallel batches. */
  public void load(int from, int to, IntFunction<ObjectNode> items) throws IOException {
    Workers.run(
        LOADERS,
        loader -> {
          try (RawClient client = new RawClient(endpoint)) {
            for (int i = from + loader * BATCH_SIZE; i < to; i += LOADERS * BATCH_SIZE) {
              List<ObjectNode> puts =
                  IntStream.range(i, Math.min(to, i + BATCH_SIZE))
                      .mapToObj(n -> Requests.putRequest(items.apply(n)))
                      .toList();
              writeAll(client, requests.batchWrite(puts));
            }
          }
        });
  }

  /** Gives up deleting the table, because its server is about to be thrown away too. */
  public void abandon() {
    removal.cancel();
  }

  @Override
  public void close() {
    removal.close();
  }

  private static void writeAll(RawClient client, ObjectNode batch) throws IOException {
    JsonNode left = batch.path("RequestItems");
    while (!left.isEmpty()) {
      ObjectNode rest = Json.object().set("RequestItems", left);
      Reply reply = insist(client, Operation.BATCH_WRITE_ITEM, rest, Reply::isOk);
      left = reply.json().path("UnprocessedItems");
    }
  }

  private void delete() throws IOException {
    try (RawClient client = new RawClient(endpoint)) {
      insist(
          client,
          Operation.DELETE_TABLE,
          requests.onTable(),
          reply -> reply.isOk() || reply.is(ErrorType.RESOURCE_NOT_FOUND));
    } catch (IOException e) {
      throw new IOException(
          "The table " + requests.table() + " was not deleted: " + e.getMessage(), e);
    }
  }

  /** Repeats a call until its reply is the awaited one, through faults that may pass. */
  private static Reply insist(
      RawClient client, Operation operation, ObjectNode body, Predicate<Reply> awaited)
      throws IOException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    int failures = 0;
    for (long pause = 5; ; pause = Math.min(1000, pause * 2)) {
      Reply reply;
      try {
        reply = client.call(operation, body);
      } catch (IOException e) {
        if (e instanceof ConnectException || ++failures >= ATTEMPTS) {
          throw e;
        }
        continue;
      }
      if (awaited.test(reply)) {
        return reply;
      }
      boolean mayPass =
          reply.isOk()
              || PASSING_ERRORS.contains(reply.errorName())
              // Descriptions are eventually consistent, so a new table may briefly be unknown.
              || ((reply.status() >= 500 || reply.is(ErrorType.RESOURCE_NOT_FOUND))
                  && ++failures < ATTEMPTS);
      if (!mayPass || System.nanoTime() > deadline) {
        throw client.refusal(operation, reply);
      }
      LockSupport.parkNanos(MILLISECONDS.toNanos(pause));
    }
  }
}
