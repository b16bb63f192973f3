package dev.flywheel.tools.cost;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;

/** The answers to one run's measured reads, by their place among the measured requests. */
final class Answers {
  /** The consecutive reads over which a hit rate is taken, to see when it has recovered. */
  private static final int WINDOW = 100;

  private static final int MOST_MISSES_IN_WINDOW = 9;

  private final SortedMap<Integer, Answer> byRequest = new TreeMap<>();

  void add(int request, Answer answer) {
    byRequest.put(request, answer);
  }

  int count() {
    return byRequest.size();
  }

  double hitRate() {
    return (double) byRequest.values().stream().filter(Answer::hit).count() / count();
  }

  double readUnits() {
    return byRequest.values().stream().mapToDouble(Answer::readUnits).sum();
  }

  /** What these reads cost in another run. One that failed here is thus not taken for a saving. */
  double readUnitsIn(Answers other) {
    return other.byRequest.entrySet().stream()
        .filter(entry -> byRequest.containsKey(entry.getKey()))
        .mapToDouble(entry -> entry.getValue().readUnits())
        .sum();
  }

  /** The share of these answers that differ from another run's to the same requests. */
  double shareDifferingFrom(Answers other) {
    int differing = 0;
    for (Map.Entry<Integer, Answer> entry : byRequest.entrySet()) {
      Answer theirs = other.byRequest.get(entry.getKey());
      differing += theirs != null && theirs.content() != entry.getValue().content() ? 1 : 0;
    }
    return (double) differing / count();
  }

  /** The number of reads from which on over 90% of the latest 100 were always hits. */
  OptionalInt recoveredAfter() {
    List<Answer> reads = List.copyOf(byRequest.values());
    int recovered = WINDOW;
    int misses = 0;
    for (int read = 0; read < reads.size(); read++) {
      misses += reads.get(read).hit() ? 0 : 1;
      misses -= read >= WINDOW && !reads.get(read - WINDOW).hit() ? 1 : 0;
      if (misses > MOST_MISSES_IN_WINDOW) {
        recovered = Math.max(WINDOW, read + 2);
      }
    }
    return recovered <= reads.size() ? OptionalInt.of(recovered) : OptionalInt.empty();
  }
}
