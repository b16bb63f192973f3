package dev.flywheel.benchmarks.peers;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A server under one load. */
record Contender(String name, Duration warmUp, Load load) {
  /** For servers that are compiled ahead of time, and need only to touch their data. */
  static final Duration BRIEF_WARM_UP = Duration.ofSeconds(1);

  /** Runs one round, and fails if its replies were not what the measure claims. */
  @FunctionalInterface
  interface Load {
    Map<Quantity, Double> run(Duration length) throws IOException;
  }

  /** Warms each, then lets them take turns, so that a drift in the machine meets all alike. */
  static List<Row> interleave(Settings settings, List<Contender> contenders) throws IOException {
    List<Row> rows = new ArrayList<>();
    for (Contender contender : contenders) {
      contender.load.run(contender.warmUp);
      rows.add(new Row(contender.name, new ArrayList<>()));
    }
    for (int round = 0; round < settings.rounds; round++) {
      for (int turn = 0; turn < contenders.size(); turn++) {
        int next = (round + turn) % contenders.size();
        rows.get(next).rounds().add(contenders.get(next).load.run(settings.round()));
      }
    }
    return rows;
  }
}
