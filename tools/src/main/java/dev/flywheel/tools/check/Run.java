package dev.flywheel.tools.check;

import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.Requests;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** What the clients of one check share. */
final class Run {
  final List<Endpoint> endpoints;
  final CheckSettings settings;
  final Requests requests;
  final List<History> histories;
  final Tally tally = new Tally();

  private final long began = System.nanoTime();
  private final AtomicLong claimed = new AtomicLong();

  Run(List<Endpoint> endpoints, CheckSettings settings, Requests requests) {
    this.endpoints = endpoints;
    this.settings = settings;
    this.requests = requests;
    histories =
        IntStream.range(0, Layout.ITEMS)
            .mapToObj(item -> new History(item, settings.lateWrites.toNanos(), began))
            .toList();
  }

  /** Takes one operation from the budget, if any is left. */
  boolean claim() {
    return inTime() && claimed.incrementAndGet() <= settings.operations;
  }

  boolean isOver() {
    return !inTime() || claimed.get() >= settings.operations;
  }

  long elapsedNanos() {
    return System.nanoTime() - began;
  }

  /** From 0 to 1, by the nearer of the two limits. */
  double progress() {
    return Math.min(
        1,
        Math.max(
            (double) claimed.get() / (double) settings.operations,
            (double) elapsedNanos() / (double) settings.timeLimit.toNanos()));
  }

  private boolean inTime() {
    return elapsedNanos() < settings.timeLimit.toNanos() && !Thread.currentThread().isInterrupted();
  }
}
