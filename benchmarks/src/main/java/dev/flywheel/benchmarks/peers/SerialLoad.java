package dev.flywheel.benchmarks.peers;

import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/**
 * One request at a time on one connection. Only replies of the expected outcome are timed, and a
 * round fails unless nearly all are.
 */
record SerialLoad(Server server, Dataset dataset, Operation operation, CacheOutcome expected)
    implements Contender.Load {

  static SerialLoad reading(Server server, Dataset dataset, CacheOutcome expected) {
    return new SerialLoad(server, dataset, Operation.GET_ITEM, expected);
  }

  static SerialLoad writing(Server server, Dataset dataset) {
    return new SerialLoad(server, dataset, Operation.PUT_ITEM, CacheOutcome.BYPASS);
  }

  @Override
  public Map<Quantity, Double> run(Duration length) throws IOException {
    boolean reads = operation == Operation.GET_ITEM;
    try (RawClient client = new RawClient(Endpoint.of(server.uri()))) {
      List<byte[]> requests =
          IntStream.range(0, Dataset.KEYS)
              .mapToObj(
                  key -> client.encode(operation, reads ? dataset.read(key) : dataset.write(key)))
              .toList();
      for (int key = 0; expected == CacheOutcome.HIT && key < Dataset.KEYS; key++) {
        if (!dataset.answers(dataset.read(key), Dataset.readUntilHit(client, requests.get(key)))) {
          throw new IOException(server.uri() + " gave a wrong reply");
        }
      }
      return time(client, requests, reads ? dataset.replyBytes() : 0, length);
    }
  }

  private Map<Quantity, Double> time(
      RawClient client, List<byte[]> requests, int replyBytes, Duration length) throws IOException {
    Histogram nanos = new Histogram(3);
    Duration cpuBefore = server.cpuTime();
    long end = System.nanoTime() + length.toNanos();
    int sent = 0;
    for (long start = System.nanoTime(); start < end; start = System.nanoTime()) {
      Reply reply = client.send(requests.get(sent++ % requests.size()));
      long elapsed = System.nanoTime() - start;
      if (!reply.isOk() || reply.body().length < replyBytes) {
        throw new IOException(
            server.uri() + " gave an error or a short reply " + reply.errorName());
      }
      if (reply.outcome() == expected) {
        nanos.recordValue(elapsed);
      }
    }
    if (nanos.getTotalCount() * 100 < sent * 99L) {
      throw new IOException(
          "Only %d of %d replies were a %s"
              .formatted(nanos.getTotalCount(), sent, expected.label()));
    }
    return Map.of(
        Quantity.P50, nanos.getValueAtPercentile(50) / 1e3,
        Quantity.P99, nanos.getValueAtPercentile(99) / 1e3,
        Quantity.P999, nanos.getValueAtPercentile(99.9) / 1e3,
        Quantity.SERVER_CPU, server.cpuTime().minus(cpuBefore).toNanos() / 1e3 / sent);
  }
}
