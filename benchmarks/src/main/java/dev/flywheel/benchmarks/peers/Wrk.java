package dev.flywheel.benchmarks.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.benchmarks.process.Programs;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** wrk, with a script that only hands it the next prebuilt request. */
final class Wrk implements Generator {
  private static final String SCRIPT =
      """
      local requests, count, at = {}, 0, 0

      function init(args)
        collectgarbage("stop")
        local file = assert(io.open(args[1], "rb"))
        for length in file:lines() do
          count = count + 1
          requests[count] = file:read(tonumber(length))
        end
        at = tonumber(args[2])
      end

      function request()
        at = at % count + 1
        return requests[at]
      end

      function done(summary, latency)
        local e = summary.errors
        print(string.format('{"requests":%d,"micros":%d,"bytes":%d,"errors":%d,"p50":%d,"p99":%d,"p999":%d}',
          summary.requests, summary.duration, summary.bytes,
          e.connect + e.read + e.write + e.status + e.timeout,
          latency:percentile(50), latency:percentile(99), latency:percentile(99.9)))
      end
      """;

  private final URI server;
  private final Prebuilt requests;
  private final int replyBytes;
  private final int connections;
  private long sent;

  Wrk(URI server, Prebuilt requests, int replyBytes, int connections) {
    this.connections = connections;
    this.server = server;
    this.requests = requests;
    this.replyBytes = replyBytes;
  }

  @Override
  public Totals run(Duration length) throws IOException {
    Path script = Files.writeString(requests.file().resolveSibling("requests.lua"), SCRIPT);
    String output =
        Programs.output(
            Programs.command(
                "wrk",
                "-t1",
                "-c" + connections,
                "-d" + Math.max(1, length.toSeconds()),
                "--timeout=10",
                "-s" + script,
                server,
                "--",
                requests.file(),
                sent % requests.count()));
    JsonNode summary =
        Json.parseObject(output.substring(output.lastIndexOf('{')).getBytes(US_ASCII));
    long count = summary.path("requests").asLong();
    if (count == 0
        || summary.path("errors").asLong() > 0
        || summary.path("bytes").asLong() < count * replyBytes) {
      throw new IOException("wrk met errors or short replies:\n" + output);
    }
    sent += count;
    Map<Quantity, Double> latencies =
        Map.of(
            Quantity.P50,
            summary.path("p50").asDouble(),
            Quantity.P99,
            summary.path("p99").asDouble(),
            Quantity.P999,
            summary.path("p999").asDouble());
    return new Totals(
        count, summary.path("micros").asDouble() / 1e6, connections == 1 ? latencies : Map.of());
  }
}
