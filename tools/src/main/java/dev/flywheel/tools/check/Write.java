package dev.flywheel.tools.check;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.client.Requests;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * One attempt to give an item a new state. Times are those of {@link System#nanoTime}.
 *
 * @param version its place in the item's history, which is also stored in the item
 */
record Write(int item, int version, State state, int endpoint, long sentAt) {
  /** The number of an attribute that the item lacks. */
  static final int NONE = -1;

  /** The attributes that an item may lack, which takes it out of an index. */
  static final List<String> INDEX_KEYS =
      List.of(Requests.GLOBAL, Requests.SCORE, Requests.UNSORTED, Requests.LOCAL);

  /** An item's attributes, each as a number that {@link Layout} turns into a value. */
  record State(boolean exists, int global, int score, int unsorted, int label, int colour) {
    static final State DELETED = new State(false, NONE, NONE, NONE, NONE, NONE);

    static State draw(RandomGenerator random, int firstIndexKey) {
      return new State(
          true,
          random.nextInt(8) == 0 ? NONE : firstIndexKey + random.nextInt(Layout.INDEX_KEYS),
          random.nextInt(16) == 0 ? NONE : random.nextInt(Layout.SCORES.size()),
          random.nextInt(4) == 0 ? NONE : firstIndexKey + random.nextInt(Layout.INDEX_KEYS),
          random.nextInt(6) == 0 ? NONE : random.nextInt(Layout.LABELS.size()),
          random.nextInt(Layout.COLOURS));
    }

    /** This state with one attribute taken from another, or with none. */
    State nudgedTowards(State other, RandomGenerator random) {
      int attribute = random.nextInt(6);
      return new State(
          true,
          attribute == 0 ? other.global : global,
          attribute == 1 ? other.score : score,
          attribute == 2 ? other.unsorted : unsorted,
          attribute == 3 ? other.label : label,
          attribute == 4 ? other.colour : colour);
    }
  }

  /** The whole item, as it is once this write has landed. */
  ObjectNode toItem() {
    return addAttributes(Layout.key(item));
  }

  /** The same without its primary key. */
  ObjectNode attributes() {
    return addAttributes(Json.object());
  }

  private ObjectNode addAttributes(ObjectNode json) {
    json.set(Requests.VERSION, Layout.stamp(item, version));
    json.set(Layout.COLOUR, Requests.number(state.colour()));
    if (state.global() != NONE) {
      json.set(Requests.GLOBAL, Requests.string(Layout.indexKey(state.global())));
    }
    if (state.score() != NONE) {
      json.set(Requests.SCORE, Layout.SCORES.get(state.score()));
    }
    if (state.unsorted() != NONE) {
      json.set(Requests.UNSORTED, Requests.string(Layout.indexKey(state.unsorted())));
    }
    if (state.label() != NONE) {
      json.set(Requests.LOCAL, Layout.LABELS.get(state.label()));
    }
    return json;
  }
}
