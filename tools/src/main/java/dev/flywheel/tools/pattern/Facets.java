package dev.flywheel.tools.pattern;

import static dev.flywheel.tools.client.Requests.bind;
import static dev.flywheel.tools.client.Requests.number;
import static dev.flywheel.tools.client.Requests.string;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Requests;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Lists of products, each read in 72 ways: eight filters, three limits and three projections. */
final class Facets extends Script {
  private static final int PRODUCTS = 50;
  private static final int PRICES = 100;
  private static final List<String> COLOURS = List.of("red", "green", "blue", "black");

  Facets(Requests requests, RandomGenerator random) {
    super(requests, random);
  }

  @Override
  public List<ObjectNode> items() {
    return IntStream.range(0, HOT_KEYS * PRODUCTS)
        .mapToObj(i -> product(i / PRODUCTS, i % PRODUCTS))
        .toList();
  }

  @Override
  public Call next() {
    int list = random.nextInt(HOT_KEYS);
    if (happens(5)) {
      ObjectNode update = requests.update(key(list, random.nextInt(PRODUCTS)), "SET price = :v");
      return new Call(Operation.UPDATE_ITEM, bind(update, ":v", number(random.nextInt(PRICES))));
    }
    ObjectNode query = requests.query("list#" + list);
    if (random.nextBoolean()) {
      bind(query.put("FilterExpression", "colour = :v"), ":v", anyColour());
    } else {
      bind(query.put("FilterExpression", "price < :v"), ":v", number(20L * random.nextInt(1, 5)));
    }
    int limit = random.nextInt(3);
    if (limit > 0) {
      query.put("Limit", limit == 1 ? 10 : 25);
    }
    int projection = random.nextInt(3);
    if (projection > 0) {
      query.put("ProjectionExpression", projection == 1 ? "sk, price" : "sk, price, colour");
    }
    return new Call(Operation.QUERY, query);
  }

  private ObjectNode product(int list, int product) {
    ObjectNode item = key(list, product).set("colour", anyColour());
    return padded(item.set("price", number(random.nextInt(PRICES))));
  }

  private ObjectNode anyColour() {
    return string(COLOURS.get(random.nextInt(COLOURS.size())));
  }

  private static ObjectNode key(int list, int product) {
    return Requests.key("list#" + list, product);
  }
}
