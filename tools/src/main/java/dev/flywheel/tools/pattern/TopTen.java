package dev.flywheel.tools.pattern;

import static dev.flywheel.tools.client.Requests.bind;
import static dev.flywheel.tools.client.Requests.number;
import static dev.flywheel.tools.client.Requests.putRequest;
import static dev.flywheel.tools.client.Requests.string;
import static dev.flywheel.tools.client.Requests.wrap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Requests;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Leagues in a global index, sorted by score. Each write gives players a new league and score. */
final class TopTen extends Script {
  private static final int PLAYERS = HOT_KEYS * 50;

  TopTen(Requests requests, RandomGenerator random) {
    super(requests, random);
  }

  @Override
  public List<ObjectNode> items() {
    return IntStream.range(0, PLAYERS).mapToObj(this::player).toList();
  }

  @Override
  public Call next() {
    if (!happens(5)) {
      ObjectNode query = requests.queryByScore(anyLeague());
      return new Call(Operation.QUERY, query.put("ScanIndexForward", false).put("Limit", 10));
    }
    int first = random.nextInt(PLAYERS);
    int second = (first + random.nextInt(1, PLAYERS)) % PLAYERS;
    return switch (random.nextInt(3)) {
      case 0 -> new Call(Operation.UPDATE_ITEM, move(first));
      case 1 ->
          new Call(
              Operation.BATCH_WRITE_ITEM,
              requests.batchWrite(List.of(putRequest(player(first)), putRequest(player(second)))));
      default ->
          new Call(
              Operation.TRANSACT_WRITE_ITEMS,
              Requests.transaction(
                  List.of(wrap("Put", requests.put(player(first))), wrap("Update", move(second)))));
    };
  }

  private ObjectNode move(int player) {
    ObjectNode update =
        requests.update(
            key(player), "SET " + Requests.GLOBAL + " = :g, " + Requests.SCORE + " = :s");
    return bind(bind(update, ":g", string(anyLeague())), ":s", anyScore(player));
  }

  private ObjectNode player(int player) {
    ObjectNode item = key(player).set(Requests.GLOBAL, string(anyLeague()));
    return padded(item.set(Requests.SCORE, anyScore(player)));
  }

  private String anyLeague() {
    return "league#" + random.nextInt(HOT_KEYS);
  }

  /** No two players tie, since the order of a tie is the upstream's to choose. */
  private ObjectNode anyScore(int player) {
    return number(random.nextLong(1_000_000) * PLAYERS + player);
  }

  private static ObjectNode key(int player) {
    return Requests.key("player#" + player, 0);
  }
}
