package dev.flywheel.tools.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.check.History.Verdict;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes a read, and judges every item that it returned or left out. */
record ItemReader(Run run, Connections connections) {
  void read(Read read, int endpoint) {
    long began = System.nanoTime();
    Reply reply = connections.call(endpoint, read.kind().operation(), read.body());
    long ended = System.nanoTime();
    if (!reply.isOk()) {
      return;
    }
    ObjectNode json = reply.json();
    boolean complete = !json.has("LastEvaluatedKey") && json.path("UnprocessedKeys").isEmpty();
    Map<Integer, JsonNode> returned = new HashMap<>();
    String fault = null;
    for (JsonNode item : read.returned(json, run.requests.table())) {
      int number = read.numberOf(item);
      boolean repeated = returned.put(number, item) != null;
      if (number != Prober.ITEM && (repeated || !read.items().contains(number))) {
        fault = "item " + number + " twice, or unasked";
      }
    }
    long stale = 0;
    IntToLongFunction allowance = allowance(read.kind(), endpoint);
    for (int number : read.items()) {
      JsonNode item = returned.get(number);
      if (item == null && !complete) {
        continue;
      }
      Predicate<Write> explains =
          item == null ? read::hides : write -> read.wouldReturn(write, item);
      Verdict verdict = run.histories.get(number).judge(explains, began, ended, allowance);
      if (verdict == null) {
        fault = describe(number, item) + ", which no write explains";
      } else {
        stale = Math.max(stale, verdict.staleNanos());
        if (verdict.violation()) {
          fault =
              describe(number, item)
                  + ", "
                  + verdict.staleNanos() / 1000
                  + " µs after a newer write was acknowledged";
        }
      }
    }
    run.tally.read(read.kind(), reply.outcome() == CacheOutcome.HIT, stale);
    if (fault != null) {
      run.tally.violation(
          read.kind(),
          "%s through %s (%s) returned %s"
              .formatted(
                  read.kind().label(),
                  run.endpoints.get(endpoint),
                  reply.outcome().label(),
                  fault));
    }
  }

  private IntToLongFunction allowance(ReadKind kind, int endpoint) {
    CheckSettings settings = run.settings;
    long own =
        settings.staleness.toNanos()
            + (kind == ReadKind.GLOBAL_INDEX_QUERY ? settings.indexStaleness.toNanos() : 0);
    return writtenThrough ->
        writtenThrough == endpoint ? own : own + settings.crossStaleness.toNanos();
  }

  private static String describe(int number, @Nullable JsonNode item) {
    return item == null
        ? "no item " + number
        : "version " + Layout.versionOf(item) + " of item " + number;
  }
}
