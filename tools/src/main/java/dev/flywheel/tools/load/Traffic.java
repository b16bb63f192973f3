package dev.flywheel.tools.load;

import static dev.flywheel.tools.client.Requests.bind;
import static dev.flywheel.tools.client.Requests.putRequest;
import static dev.flywheel.tools.client.Requests.wrap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.ScratchTable;
import dev.flywheel.tools.client.Zipfian;
import java.io.IOException;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * A workload's items and requests. In the single-table design, each customer's partition holds ten
 * orders, and the global index finds the ten orders of a product. Thread-safe.
 */
public final class Traffic {
  private static final int ORDERS_PER_CUSTOMER = 10;

  private final Workload workload;
  private final Requests requests;
  private final int itemBytes;
  private final int itemsPerPartition;
  private final int partitions;
  private final Zipfian popularity;

  private Traffic(Workload workload, Requests requests, int items, int itemBytes) {
    this.workload = workload;
    this.requests = requests;
    this.itemBytes = itemBytes;
    itemsPerPartition = workload == Workload.SINGLE_TABLE ? ORDERS_PER_CUSTOMER : 1;
    partitions = workload == Workload.HOT_KEY ? 1 : Math.max(1, items / itemsPerPartition);
    popularity = new Zipfian(partitions, workload.zipfianExponent());
  }

  /** Fills a table that has the workload's {@link Workload#features}. */
  public static Traffic load(Workload workload, ScratchTable table, int items, int itemBytes)
      throws IOException {
    Traffic traffic = new Traffic(workload, table.requests(), items, itemBytes);
    int size = traffic.itemsPerPartition;
    table.load(0, traffic.items(), i -> traffic.item(i / size, i % size, 0));
    return traffic;
  }

  int items() {
    return partitions * itemsPerPartition;
  }

  Call next(RandomGenerator random) {
    int partition = popularity.next(random);
    int perMille = random.nextInt(1000);
    return switch (workload) {
      case B -> perMille < 950 ? get(partition, 0) : update(partition, 0, random);
      case C -> get(partition, 0);
      case HOT_KEY -> perMille < 999 ? get(partition, 0) : update(partition, 0, random);
      case TWITTER_52 ->
          perMille < 910
              ? get(partition, 0)
              : new Call(
                  Operation.PUT_ITEM, requests.put(item(partition, 0, random.nextInt(1_000_000))));
      case SINGLE_TABLE -> singleTable(partition, perMille, random);
    };
  }

  private Call singleTable(int partition, int perMille, RandomGenerator random) {
    int sort = random.nextInt(ORDERS_PER_CUSTOMER);
    int nextSort = (sort + 1) % ORDERS_PER_CUSTOMER;
    if (perMille < 450) {
      return get(partition, sort);
    } else if (perMille < 750) {
      return read(Operation.QUERY, requests.query(partitionKey(partition)));
    } else if (perMille < 950) {
      return read(Operation.QUERY, requests.queryGlobal(product(partition)));
    } else if (perMille < 980) {
      return update(partition, sort, random);
    }
    ObjectNode order = item(partition, sort, random.nextInt(1_000_000));
    if (perMille < 990) {
      ObjectNode second = item(partition, nextSort, random.nextInt(1_000_000));
      return new Call(
          Operation.BATCH_WRITE_ITEM,
          requests.batchWrite(List.of(putRequest(order), putRequest(second))));
    }
    return new Call(
        Operation.TRANSACT_WRITE_ITEMS,
        Requests.transaction(
            List.of(
                wrap("Put", requests.put(order)),
                wrap("Update", update(partition, nextSort, random).body()))));
  }

  private Call get(int partition, int sort) {
    return read(Operation.GET_ITEM, requests.onKey(Requests.key(partitionKey(partition), sort)));
  }

  private static Call read(Operation operation, ObjectNode body) {
    return new Call(operation, body.put("ReturnConsumedCapacity", "TOTAL"));
  }

  private Call update(int partition, int sort, RandomGenerator random) {
    ObjectNode update =
        requests.update(Requests.key(partitionKey(partition), sort), "SET amount = :a");
    return new Call(
        Operation.UPDATE_ITEM, bind(update, ":a", Requests.number(random.nextInt(1_000_000))));
  }

  private ObjectNode item(int partition, int sort, int amount) {
    ObjectNode item =
        Requests.key(partitionKey(partition), sort).set("amount", Requests.number(amount));
    if (workload == Workload.SINGLE_TABLE) {
      item.set(Requests.GLOBAL, Requests.string(product((partition + sort * 101) % partitions)));
    }
    return Requests.padded(item, itemBytes);
  }

  private String partitionKey(int partition) {
    return (workload == Workload.SINGLE_TABLE ? "customer#" : "user#") + partition;
  }

  private static String product(int product) {
    return "product#" + product;
  }
}
