package dev.flywheel.benchmarks.peers;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import java.io.IOException;
import java.nio.ByteBuffer;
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
  private final @Nullable SerialNumber serial;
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
    this(rig, server, endpoint, dataset, keys, hitCheck, null);
  }

  private HttpLoad(
      Rig rig,
      Server server,
      Endpoint endpoint,
      Dataset dataset,
      int keys,
      @Nullable HitCheck hitCheck,
      @Nullable SerialNumber serial)
      throws IOException {
    this.serial = serial;
    this.server = server;
    this.endpoint = endpoint;
    this.dataset = dataset;
    this.keys = keys;
    this.hitCheck = hitCheck;
    try (RawClient client = new RawClient(endpoint)) {
      Prebuilt requests = Prebuilt.write(rig.folder(), keys, key -> request(client, key));
      generator =
          rig.settings().stockClients
              ? new Wrk(server.uri(), requests, dataset.replyBytes())
              : new LeanClient(server.uri(), requests, Framing.HTTP, dataset.replyBytes(), serial);
    }
  }

  static HttpLoad hits(Rig rig, FlywheelProcess proxy, Dataset dataset, int keys)
      throws IOException {
    return new HttpLoad(
        rig, proxy.server(), proxy.endpoint(), dataset, keys, HitCheck.ofProxy(proxy));
  }

  /** Queries of cached partitions, each with a bound that no request before it had. */
  static HttpLoad newQueries(Rig rig, FlywheelProcess proxy, Dataset dataset) throws IOException {
    if (rig.settings().stockClients) {
      throw new IOException("wrk can only repeat its requests: leave out --stock-clients");
    }
    return new HttpLoad(
        rig,
        proxy.server(),
        proxy.endpoint(),
        dataset,
        Dataset.KEYS,
        HitCheck.ofProxy(proxy),
        new SerialNumber());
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

  private byte[] request(RawClient client, int key) {
    return client.encode(
        dataset.readOperation(),
        serial == null ? dataset.read(key) : dataset.readAbove(key, SerialNumber.PLACEHOLDER));
  }

  /**
   * Checks the content of a thousand replies, and that each is a hit once its key has been read.
   */
  private void verifyReplies() throws IOException {
    try (RawClient client = new RawClient(endpoint)) {
      for (int key = 0; key < keys; key += Math.max(1, keys / Dataset.KEYS)) {
        byte[] plain = client.encode(dataset.readOperation(), dataset.read(key));
        verify(key, hitCheck == null ? client.send(plain) : Dataset.readUntilHit(client, plain));
        if (serial != null) {
          byte[] request = request(client, key);
          serial.stamp(ByteBuffer.wrap(request));
          verify(key, client.send(request));
        }
      }
    }
  }

  private void verify(int key, Reply reply) throws IOException {
    if (!dataset.answers(key, reply) || (hitCheck != null && reply.outcome() != CacheOutcome.HIT)) {
      throw new IOException(
          "%s gave a wrong reply or no hit: status %d %s, %s"
              .formatted(endpoint, reply.status(), reply.errorName(), reply.outcome().label()));
    }
  }
}
