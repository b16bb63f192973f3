package dev.flywheel.tools.pattern;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Requests;
import java.util.List;
import java.util.random.RandomGenerator;

/** The items that one run of an access pattern starts with, and its requests. Not thread-safe. */
public abstract class Script {
  /** The partitions or index keys that a pattern with repeated reads chooses from, evenly. */
  static final int HOT_KEYS = 20;

  /** Small, so that a whole page costs no more read units than one item that is read again. */
  private static final int ITEM_BYTES = 200;

  final Requests requests;
  final RandomGenerator random;

  Script(Requests requests, RandomGenerator random) {
    this.requests = requests;
    this.random = random;
  }

  /** What the table holds before the first request. Called once, before {@link #next}. */
  public abstract List<ObjectNode> items();

  public abstract Call next();

  final boolean happens(int percent) {
    return random.nextInt(100) < percent;
  }

  static ObjectNode padded(ObjectNode item) {
    return Requests.padded(item, ITEM_BYTES);
  }
}
