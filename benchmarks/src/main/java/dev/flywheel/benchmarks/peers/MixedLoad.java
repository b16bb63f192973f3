package dev.flywheel.benchmarks.peers;

import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.HdrHistogram.Histogram;

/** Reads of keys that are all equally likely, at full speed. One request in twenty is a write. */
final class MixedLoad {
  private static final int WRITE_EVERY = 20;

  private final Server server;
  private final LeanClient client;

  private MixedLoad(Rig rig, Server server, Framing framing, byte[] read, byte[] write, int keys)
      throws IOException {
    this.server = server;
    SplittableRandom random = new SplittableRandom(1);
    client =
        new LeanClient(
                server.uri(),
                Prebuilt.write(rig.folder(), WRITE_EVERY, number -> number == 0 ? write : read),
                framing,
                Dataset.ITEM_BYTES,
                new KeyNumber(List.of(read, write), () -> random.nextInt(keys)),
                0)
            .withWritesOf(write.length);
  }

  static MixedLoad onProxy(Rig rig, Server proxy, Dataset dataset, int keys) throws IOException {
    try (RawClient client = new RawClient(Endpoint.of(proxy.uri()))) {
      byte[] get = client.encode(Operation.GET_ITEM, dataset.read(0));
      byte[] put = client.encode(Operation.PUT_ITEM, dataset.write(0));
      return new MixedLoad(rig, proxy, Framing.HTTP, get, put, keys);
    }
  }

  /** Starts a Redis that holds the items' JSON under their partition keys. */
  static MixedLoad onRedis(Rig rig, Dataset dataset, int keys) throws IOException {
    Server redis = RedisLoad.start(rig, Server.freePort());
    byte[] get = RedisLoad.command("GET", Dataset.partition(0));
    byte[] set = RedisLoad.command("SET", Dataset.partition(0), dataset.item(0).toString());
    AtomicInteger sent = new AtomicInteger();
    Generator loader =
        new LeanClient(
                redis.uri(),
                Prebuilt.write(rig.folder(), 1, number -> set),
                Framing.REDIS,
                Dataset.ITEM_BYTES,
                new KeyNumber(List.of(set), () -> sent.getAndIncrement() % keys),
                0)
            .withWritesOf(set.length);
    while (sent.get() < keys) {
      loader.run(Duration.ofSeconds(1));
    }
    return new MixedLoad(rig, redis, Framing.REDIS, get, set, keys);
  }

  Server server() {
    return server;
  }

  /** The rate is that of reads and writes together. A read that finds no item fails the round. */
  Map<Quantity, Double> run(Duration length) throws IOException {
    Histogram nanos = new Histogram(3);
    Duration cpuBefore = server.cpuTime();
    Generator.Totals totals = client.timingReads(nanos).run(length);
    Map<Quantity, Double> figures = new EnumMap<>(totals.figures(server, cpuBefore));
    figures.put(Quantity.P50, nanos.getValueAtPercentile(50) / 1e3);
    figures.put(Quantity.P999, nanos.getValueAtPercentile(99.9) / 1e3);
    figures.put(Quantity.LONGEST, nanos.getMaxValue() / 1e6);
    return figures;
  }
}
