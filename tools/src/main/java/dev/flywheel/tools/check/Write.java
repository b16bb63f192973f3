package dev.flywheel.tools.check;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.tools.client.Requests;

/**
 * One attempt to give an item a new state. Times are those of {@link System#nanoTime}.
 *
 * @param version its place in the item's history, which is also stored in the item
 */
record Write(int item, int version, State state, int endpoint, long sentAt) {
  /** An item's index keys, or that it does not exist. */
  record State(boolean exists, int global, int local) {
    static final State DELETED = new State(false, -1, -1);
  }

  /** The whole item, as it is once this write has landed. */
  ObjectNode toItem() {
    ObjectNode json = Layout.key(item);
    json.set(Layout.VERSION, Requests.number(version));
    json.set(Requests.GLOBAL, Requests.string(Layout.globalKey(state.global())));
    return json.set(Requests.LOCAL, Requests.number(state.local()));
  }
}
