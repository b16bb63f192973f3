package dev.flywheel.benchmarks.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.ScratchTable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/**
 * A paced client for each member, on a followed table. Keys are uniform, so that a lost cache shows
 * for long. Of the requests, 5% are writes and 15% are queries. Every read costs half a unit
 * uncached.
 */
final class SteadyLoad implements AutoCloseable {
  private static final int PARTITIONS = 500;
  private static final int ROWS = 10;
  private static final int ITEM_BYTES = 200;

  /** The counts of some members' requests. */
  record Tally(long reads, long hits, long failures) {
    Tally minus(Tally earlier) {
      return new Tally(reads - earlier.reads, hits - earlier.hits, failures - earlier.failures);
    }

    Tally plus(Tally other) {
      return new Tally(reads + other.reads, hits + other.hits, failures + other.failures);
    }

    double hitRate() {
      return (double) hits / (double) reads;
    }
  }

  private final Requests requests;
  private final List<Endpoint> endpoints;
  private final Map<Integer, Tally> tallies = new ConcurrentHashMap<>();
  private final ScheduledExecutorService clients = Executors.newScheduledThreadPool(Members.COUNT);

  SteadyLoad(Endpoint store, List<Endpoint> endpoints) throws IOException {
    this.endpoints = endpoints;
    ScratchTable table = ScratchTable.create(store, Set.of(ScratchTable.Feature.STREAM));
    table.abandon();
    table.load(0, PARTITIONS * ROWS, i -> Requests.padded(key(i), ITEM_BYTES));
    requests = table.requests();
  }

  static void pause(Duration time) {
    new CompletableFuture<Boolean>().completeOnTimeout(true, time.toMillis(), MILLISECONDS).join();
  }

  String table() {
    return requests.table();
  }

  void start(int ratePerMember) {
    for (int i = 0; i < endpoints.size(); i++) {
      int member = i;
      RawClient client = new RawClient(endpoints.get(member));
      SplittableRandom random = new SplittableRandom(member);
      var unused =
          clients.scheduleAtFixedRate(
              () -> tallies.merge(member, send(client, random), Tally::plus),
              0,
              1_000_000_000 / ratePerMember,
              NANOSECONDS);
    }
  }

  /** Reads every partition through every member. */
  void warm() throws IOException {
    for (Endpoint endpoint : endpoints) {
      try (RawClient client = new RawClient(endpoint)) {
        for (int i = 0; i < PARTITIONS; i++) {
          client.require(Operation.QUERY, requests.query("p" + i));
        }
      }
    }
  }

  /** So far, without one member, or with all if that is -1. */
  Tally tally(int without) {
    return tallies.entrySet().stream()
        .filter(one -> one.getKey() != without)
        .map(Map.Entry::getValue)
        .reduce(new Tally(0, 0, 0), Tally::plus);
  }

  /** Of the requests in the time from now. */
  Tally during(Duration time, int without) {
    Tally before = tally(without);
    pause(time);
    return tally(without).minus(before);
  }

  private Tally send(RawClient client, SplittableRandom random) {
    int kind = random.nextInt(20);
    int item = random.nextInt(PARTITIONS * ROWS);
    try {
      if (kind == 0) {
        ObjectNode written = key(item).set("version", Requests.number(random.nextInt()));
        client.require(Operation.PUT_ITEM, requests.put(Requests.padded(written, ITEM_BYTES)));
        return new Tally(0, 0, 0);
      }
      Reply reply =
          kind <= 3
              ? client.call(Operation.QUERY, requests.query("p" + item / ROWS))
              : client.call(Operation.GET_ITEM, requests.onKey(key(item)));
      return new Tally(1, reply.outcome() == CacheOutcome.HIT ? 1 : 0, reply.isOk() ? 0 : 1);
    } catch (IOException failed) {
      return new Tally(0, 0, 1);
    }
  }

  private static ObjectNode key(int item) {
    return Requests.key("p" + item / ROWS, item % ROWS);
  }

  @Override
  public void close() {
    clients.shutdownNow();
  }
}
