package dev.flywheel.benchmarks.peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The CPU time that a virtual machine's host has given to others, beside all CPU time, in ticks.
 */
record StolenTime(long stolen, long total) {
  /** With more than this share stolen, a figure says more of the host than of the server. */
  static final double TOLERATED = 0.02;

  static StolenTime now() throws IOException {
    return parse(Files.readAllLines(Path.of("/proc/stat")).get(0));
  }

  /** The first eight counts add up to all time, and the eighth is the stolen part. */
  static StolenTime parse(String cpuLine) {
    long[] ticks =
        Arrays.stream(cpuLine.split(" +")).skip(1).limit(8).mapToLong(Long::parseLong).toArray();
    return new StolenTime(ticks[7], Arrays.stream(ticks).sum());
  }

  double shareSince(StolenTime before) {
    return (double) (stolen - before.stolen) / Math.max(1, total - before.total);
  }
}
