package dev.flywheel.benchmarks.peers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.client.RawClient;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;

/** Sends reads at full speed, and makes sure that the replies are what they should be. */
final class HttpLoad implements Contender.Load {
  /** Entries expire in a long run, so a few misses are no fault. They only slow their cache. */
  private static final double MISSES_ALLOWED = 0.005;

  /** The client that sends them. */
  enum Client {
    /** The lean one, unless the settings ask for wrk. */
    USUAL,
    /** The lean one, which writes each head and its body apart, as boto3 does. */
    IN_TWO_WRITES,
    WRK_ON_ONE_CONNECTION
  }

  private final Target target;
  private final Reads reads;
  private final Variation variation;
  private final Generator generator;

  HttpLoad(Rig rig, Target target, Reads reads) throws IOException {
    this(rig, target, reads, Client.USUAL);
  }

  HttpLoad(Rig rig, Target target, Reads reads, Client kind) throws IOException {
    this.target = target;
    this.reads = reads;
    try (RawClient client = new RawClient(target.endpoint())) {
      Prebuilt requests =
          Prebuilt.write(rig.folder(), reads.count(), number -> request(client, number));
      variation =
          reads.variation() == null ? Variation.NONE : reads.variation().apply(request(client, 0));
      URI server = target.server().uri();
      if (kind == Client.WRK_ON_ONE_CONNECTION) {
        generator = new Wrk(server, requests, reads.replyBytes(), 1);
      } else if (rig.settings().stockClients) {
        generator = new Wrk(server, requests, reads.replyBytes(), Generator.CONNECTIONS);
      } else {
        int headBytes = kind == Client.IN_TWO_WRITES ? bodyStart(request(client, 0)) : 0;
        generator =
            new LeanClient(
                server, requests, Framing.HTTP, reads.replyBytes(), variation, headBytes);
      }
    }
  }

  /** The load alone, with no check before or after a round. */
  Generator generator() {
    return generator;
  }

  @Override
  public Map<Quantity, Double> run(Duration length) throws IOException {
    verifyReplies();
    double missesBefore = target.misses();
    Duration cpuBefore = target.server().cpuTime();
    Generator.Totals totals = generator.run(length);
    Map<Quantity, Double> figures = totals.figures(target.server(), cpuBefore);
    requireHits(target.misses() - missesBefore, totals.requests());
    return figures;
  }

  static void requireHits(double missed, long requests) throws IOException {
    if (missed > MISSES_ALLOWED * (double) requests) {
      throw new IOException((long) missed + " of " + requests + " requests were not hits");
    }
  }

  private byte[] request(RawClient client, int number) {
    return client.encode(reads.operation(), reads.body().apply(number));
  }

  /**
   * Checks the content of a thousand replies, and that each is a hit once its keys have been read.
   */
  private void verifyReplies() throws IOException {
    try (RawClient client = new RawClient(target.endpoint())) {
      for (int number = 0;
          number < reads.count();
          number += Math.max(1, reads.count() / Dataset.KEYS)) {
        byte[] request = request(client, number);
        variation.apply(ByteBuffer.wrap(request));
        Reply reply =
            target.caches() ? Dataset.readUntilHit(client, request) : client.send(request);
        JsonNode asked = Json.parse(request, bodyStart(request), request.length);
        if (!reads.dataset().answers(asked, reply)
            || (target.caches() && reply.outcome() != CacheOutcome.HIT)) {
          throw new IOException(
              "%s gave a wrong reply or no hit: status %d %s, %s"
                  .formatted(
                      target.endpoint(),
                      reply.status(),
                      reply.errorName(),
                      reply.outcome().label()));
        }
      }
    }
  }

  private static int bodyStart(byte[] request) {
    return new String(request, ISO_8859_1).indexOf("\r\n\r\n") + 4;
  }
}
