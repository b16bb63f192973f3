package dev.flywheel.tools.pattern;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Requests;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Each list is queried once, and five of its items are then read one by one. */
final class ListThenDetail extends Script {
  private static final int LIST_ITEMS = 10;
  private static final int DETAILS = 5;

  private final int lists;
  private final Queue<Call> details = new ArrayDeque<>();
  private int listed;

  ListThenDetail(Requests requests, RandomGenerator random, int length) {
    super(requests, random);
    lists = length / (1 + DETAILS) + 1;
  }

  @Override
  public List<ObjectNode> items() {
    return IntStream.range(0, lists * LIST_ITEMS)
        .mapToObj(i -> padded(Requests.key("list#" + i / LIST_ITEMS, i % LIST_ITEMS)))
        .toList();
  }

  @Override
  public Call next() {
    if (!details.isEmpty()) {
      return details.remove();
    }
    String list = "list#" + listed++;
    IntStream.generate(() -> random.nextInt(LIST_ITEMS))
        .distinct()
        .limit(DETAILS)
        .mapToObj(item -> new Call(Operation.GET_ITEM, requests.onKey(Requests.key(list, item))))
        .forEach(details::add);
    return new Call(Operation.QUERY, requests.query(list));
  }
}
