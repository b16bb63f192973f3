package dev.flywheel.tools.pattern;

import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.ScratchTable.Feature;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;

/** The workloads that are judged by their hit rate and read units. */
public enum AccessPattern {
  FEED("the latest page and the next, of 10 or 20 items; 10% of requests append or update"),
  SINCE("sk > :t, with a new :t on each call; 5% append"),
  FACETS("lists under many filters, limits and projections; 5% update"),
  INDEX("the top ten of 20 global index keys; 5% of requests move items"),
  LIST_THEN_DETAIL("a Query, then GetItem of five of its items; each list once"),
  COLD("no key is read twice"),
  MOSTLY_COLD("80% of keys are read once, and 20% twice"),
  COLD_TO_HOT("a whole run of cold traffic, and then reads of 20 keys"),
  ZIPFIAN("GetItem of 10,000 keys, a few of them hot; 5% of requests update");

  private final String description;

  AccessPattern(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }

  public Set<Feature> features() {
    return this == INDEX ? Set.of(Feature.SCORE_INDEX) : Set.of();
  }

  /** The requests that go before the measured ones. */
  public int unmeasured(int warmUp, int measured) {
    return this == COLD_TO_HOT ? warmUp + measured : warmUp;
  }

  /** A script that lasts for the unmeasured requests and the measured ones. */
  public Script script(Requests requests, long seed, int warmUp, int measured) {
    SplittableRandom random = new SplittableRandom(seed);
    return switch (this) {
      case FEED -> new Feed(requests, random);
      case SINCE -> new Since(requests, random);
      case FACETS -> new Facets(requests, random);
      case INDEX -> new TopTen(requests, random);
      case LIST_THEN_DETAIL -> new ListThenDetail(requests, random, warmUp + measured);
      case COLD, COLD_TO_HOT -> new ColdKeys(requests, random, warmUp + measured, 0);
      case MOSTLY_COLD -> new ColdKeys(requests, random, warmUp + measured, 20);
      case ZIPFIAN -> new ZipfianKeys(requests, random);
    };
  }

  /** The spelling on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
