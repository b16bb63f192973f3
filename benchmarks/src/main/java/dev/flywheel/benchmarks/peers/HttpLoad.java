package dev.flywheel.benchmarks.peers;

import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a dataset at full speed, and makes sure that the replies are what they should be. */
final class HttpLoad implements Contender.Load {
  /** Entries expire in a long run, so a few misses are no fault. They only slow their cache. */
  private static final double MISSES_ALLOWED = 0.005;

  private final Server server;
  private final Endpoint endpoint;
  private final Dataset dataset;
  private final int keys;
  private final @Nullable HitCheck hitCheck;
  private final Generator generator;

  /** Without a hit check, the server is one that has no cache. */
  HttpLoad(
      Rig rig,
      Server server,
      Endpoint endpoint,
      Dataset dataset,
      int keys,
      @Nullable HitCheck hitCheck)
      throws IOException {
    this.server = server;
    this.endpoint = endpoint;
    this.dataset = dataset;
    this.keys = keys;
    this.hitCheck = hitCheck;
    try (RawClient client = new RawClient(endpoint)) {
      Prebuilt requests =
          Prebuilt.write(
              rig.folder(), keys, key -> client.encode(dataset.readOperation(), dataset.read(key)));
      generator =
          rig.settings().stockClients
              ? new Wrk(server.uri(), requests, dataset.replyBytes())
              : new LeanClient(server.uri(), requests, Framing.HTTP, dataset.replyBytes());
    }
  }

  @Override
  public Map<Quantity, Double> run(Duration length) throws IOException {
    verifyReplies();
    double missesBefore = misses();
    Duration cpuBefore = server.cpuTime();
    Generator.Totals totals = generator.run(length);
    Map<Quantity, Double> figures = totals.figures(server, cpuBefore);
    double missed = misses() - missesBefore;
    if (missed > MISSES_ALLOWED * (double) totals.requests()) {
      throw new IOException((long) missed + " of " + totals.requests() + " requests were not hits");
    }
    return figures;
  }

  private double misses() throws IOException {
    return hitCheck == null ? 0 : hitCheck.misses();
  }

  /** Checks the content of a thousand replies, and that a second read of each is a hit. */
  private void verifyReplies() throws IOException {
    try (RawClient client = new RawClient(endpoint)) {
      for (int key = 0; key < keys; key += Math.max(1, keys / Dataset.KEYS)) {
        byte[] request = client.encode(dataset.readOperation(), dataset.read(key));
        Reply reply = client.send(request);
        if (isUnwantedMiss(reply)) {
          reply = client.send(request);
        }
        if (!dataset.answers(key, reply) || isUnwantedMiss(reply)) {
          throw new IOException(
              "%s gave a wrong reply or no hit: status %d %s, %s"
                  .formatted(endpoint, reply.status(), reply.errorName(), reply.outcome().label()));
        }
      }
    }
  }

  private boolean isUnwantedMiss(Reply reply) {
    return hitCheck != null && reply.outcome() != CacheOutcome.HIT;
  }
}
