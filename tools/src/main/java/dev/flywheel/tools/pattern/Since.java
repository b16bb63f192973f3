package dev.flywheel.tools.pattern;

import static dev.flywheel.tools.client.Requests.bind;
import static dev.flywheel.tools.client.Requests.narrow;
import static dev.flywheel.tools.client.Requests.number;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Requests;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Logs of events, sorted by time, that clients poll for what came after some recent time. */
final class Since extends Script {
  private static final int EVENTS = 100;
  private static final int MOST_EVENTS_BEHIND = 10;

  /** A minute in nanoseconds, so that no two polls name the same time. */
  private static final long INTERVAL = 60_000_000_000L;

  private final int[] lengths = new int[HOT_KEYS];

  Since(Requests requests, RandomGenerator random) {
    super(requests, random);
    Arrays.fill(lengths, EVENTS);
  }

  @Override
  public List<ObjectNode> items() {
    return IntStream.range(0, HOT_KEYS * EVENTS)
        .mapToObj(i -> event(i / EVENTS, i % EVENTS))
        .toList();
  }

  @Override
  public Call next() {
    int log = random.nextInt(HOT_KEYS);
    if (happens(5)) {
      return new Call(Operation.PUT_ITEM, requests.put(event(log, lengths[log]++)));
    }
    long time = lengths[log] * INTERVAL - random.nextLong(MOST_EVENTS_BEHIND * INTERVAL);
    ObjectNode query = narrow(requests.query("log#" + log), Requests.SORT + " > :t");
    return new Call(Operation.QUERY, bind(query, ":t", number(time)));
  }

  private static ObjectNode event(int log, int event) {
    return padded(Requests.key("log#" + log, event * INTERVAL));
  }
}
