package dev.flywheel.benchmarks.peers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Requests;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one load.
 *
 * @param body gives each of the {@code count} requests
 * @param variation makes that into a new request, given the bytes of any of them
 * @param replyBytes the least that a reply holds
 */
record Reads(
    Dataset dataset,
    Operation operation,
    int count,
    IntFunction<ObjectNode> body,
    @Nullable Function<byte[], Variation> variation,
    int replyBytes) {
  static final int BATCH_KEYS = 25;

  /** GetItem or Query of each of so many keys. */
  static Reads whole(Dataset dataset, int keys) {
    return new Reads(
        dataset, dataset.readOperation(), keys, dataset::read, null, dataset.replyBytes());
  }

  static Reads whole(Dataset dataset) {
    return whole(dataset, Dataset.KEYS);
  }

  /** GetItem of two of the three attributes, named by placeholders as mappers name them. */
  static Reads projected(Dataset dataset) {
    IntFunction<ObjectNode> body =
        key -> {
          ObjectNode get = dataset.read(key).put("ProjectionExpression", "#a, #b");
          get.putObject("ExpressionAttributeNames")
              .put("#a", Requests.PARTITION)
              .put("#b", "payload");
          return get;
        };
    return new Reads(
        dataset, Operation.GET_ITEM, Dataset.KEYS, body, null, dataset.itemBytes() * 9 / 10);
  }

  /** A thousand batches, which repeat. */
  static Reads batches(Dataset dataset) {
    return batches(dataset, null);
  }

  static Reads newBatches(Dataset dataset) {
    return batches(dataset, request -> new KeyChoice(request, Dataset.PREFIX_OF_FIRST_KEYS));
  }

  /** Queries of whole partitions, each with a bound that no request before it had. */
  static Reads newQueries(Dataset dataset) {
    return new Reads(
        dataset,
        Operation.QUERY,
        Dataset.KEYS,
        key -> dataset.readAbove(key, SerialNumber.PLACEHOLDER),
        request -> new SerialNumber(),
        dataset.replyBytes());
  }

  private static Reads batches(Dataset dataset, @Nullable Function<byte[], Variation> variation) {
    IntFunction<ObjectNode> body =
        batch ->
            dataset.readBatch(new Random(batch).ints(0, Dataset.KEYS).distinct().limit(BATCH_KEYS));
    return new Reads(
        dataset,
        Operation.BATCH_GET_ITEM,
        Dataset.KEYS,
        body,
        variation,
        BATCH_KEYS * dataset.itemBytes());
  }
}
