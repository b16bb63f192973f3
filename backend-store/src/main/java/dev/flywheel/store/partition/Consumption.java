package dev.flywheel.store.partition;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.DoubleAdder;

/** The units that a table and its global indexes consume, counted only once someone has asked. */
public final class Consumption {
  /** Stands for the table itself, in place of an index's name. */
  public static final String TABLE = "";

  private record Source(String index, Access access) {}

  private final Map<Source, DoubleAdder> counted = new ConcurrentHashMap<>();

  public void add(String index, Access access, double units) {
    DoubleAdder sum = counted.isEmpty() ? null : counted.get(new Source(index, access));
    if (sum != null) {
      sum.add(units);
    }
  }

  /** The units since this was last called. */
  public double take(String index, Access access) {
    return counted
        .computeIfAbsent(new Source(index, access), source -> new DoubleAdder())
        .sumThenReset();
  }
}
