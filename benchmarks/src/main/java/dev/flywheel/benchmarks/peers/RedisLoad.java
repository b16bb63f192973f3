package dev.flywheel.benchmarks.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.flywheel.benchmarks.process.Programs;
import dev.flywheel.benchmarks.process.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** GETs or MGETs of 1 KB values at full speed, without pipelining. */
final class RedisLoad implements Contender.Load {
  private final int port = Server.freePort();
  private final int keysPerRequest;
  private final Server server;
  private final Generator generator;

  /** redis-benchmark takes a count and no length, so each round is sized by the one before. */
  private double rate = 100_000;

  RedisLoad(Rig rig, int keysPerRequest) throws IOException {
    this.keysPerRequest = keysPerRequest;
    server = start(rig, port);
    // Random keys, enough of them to leave none out; a round fails on any miss.
    benchmark("set", 40L * Dataset.KEYS);
    if (keysPerRequest > 1) {
      generator = newBatches(rig);
    } else {
      generator =
          rig.settings().stockClients
              ? this::runRedisBenchmark
              : new LeanClient(
                  server.uri(),
                  Prebuilt.write(rig.folder(), Dataset.KEYS, number -> command("GET", key(number))),
                  Framing.REDIS,
                  Dataset.ITEM_BYTES);
    }
  }

  static Server start(Rig rig, int port) throws IOException {
    return rig.start(
        port,
        "redis-server",
        "--port",
        port,
        "--bind",
        "127.0.0.1",
        "--save",
        "",
        "--appendonly",
        "no",
        "--latency-tracking",
        "no",
        "--dir",
        rig.folder());
  }

  static byte[] command(String... words) {
    return Stream.of(words)
        .map(word -> "$" + word.length() + "\r\n" + word + "\r\n")
        .collect(Collectors.joining("", "*" + words.length + "\r\n", ""))
        .getBytes(US_ASCII);
  }

  private Generator newBatches(Rig rig) throws IOException {
    List<String> words = new ArrayList<>(List.of("MGET"));
    words.addAll(Collections.nCopies(keysPerRequest, key(0)));
    byte[] request = command(words.toArray(String[]::new));
    int valueBytes = ("$" + Dataset.ITEM_BYTES + "\r\n\r\n").length() + Dataset.ITEM_BYTES;
    return new LeanClient(
        server.uri(),
        Prebuilt.write(rig.folder(), 1, number -> request),
        Framing.REDIS_LIST,
        ("*" + keysPerRequest + "\r\n").length() + keysPerRequest * valueBytes,
        new KeyChoice(request, "key:000000000"),
        0);
  }

  @Override
  public Map<Quantity, Double> run(Duration length) throws IOException {
    redis("redis-cli", "CONFIG", "RESETSTAT");
    Duration cpuBefore = server.cpuTime();
    Generator.Totals totals = generator.run(length);
    Map<Quantity, Double> figures = totals.figures(server, cpuBefore);
    long count = totals.requests() * keysPerRequest;
    String stats = redis("redis-cli", "INFO", "stats");
    if (find("keyspace_hits:(\\d+)", stats) < (double) count
        || find("keyspace_misses:(\\d+)", stats) > 0
        || find("total_net_output_bytes:(\\d+)", stats) < (double) (count * Dataset.ITEM_BYTES)) {
      throw new IOException("Redis's replies were not all hits of the right size:\n" + stats);
    }
    return figures;
  }

  /** Names the key as redis-benchmark does. */
  private static String key(int number) {
    return String.format(Locale.ROOT, "key:%012d", number);
  }

  private Generator.Totals runRedisBenchmark(Duration length) throws IOException {
    long count = (long) (rate * (double) length.toSeconds());
    rate = find("\"GET\",\"([\\d.]+)\"", benchmark("get", count));
    return new Generator.Totals(count, (double) count / rate);
  }

  private String benchmark(String test, long count) throws IOException {
    return redis(
        "redis-benchmark",
        "-t",
        test,
        "-n",
        count,
        "-c",
        Generator.CONNECTIONS,
        "-r",
        Dataset.KEYS,
        "-d",
        Dataset.ITEM_BYTES,
        "--csv");
  }

  private String redis(String program, Object... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(Programs.command(program, "-h", "127.0.0.1", "-p", port));
    command.addAll(Programs.command(arguments));
    return Programs.output(command);
  }

  private static double find(String pattern, String text) throws IOException {
    Matcher matcher = Pattern.compile(pattern).matcher(text);
    if (!matcher.find()) {
      throw new IOException("Redis's tools printed no " + pattern + ":\n" + text);
    }
    return Double.parseDouble(matcher.group(1));
  }
}
