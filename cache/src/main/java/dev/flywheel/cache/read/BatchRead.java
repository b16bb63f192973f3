package dev.flywheel.cache.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.entry.Entry;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.memory.HeapCost;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.request.BatchGetItemRequest.TableReads;
import dev.flywheel.protocol.value.ValueJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Serves one BatchGetItem key by key: from entries, from others' fills, and from one of its own.
 */
final class BatchRead {
  private final Batch batch;
  private final Backend backend;
  private final Fills fills;

  private final Map<Lookup, Entry> hits = new HashMap<>();
  private final Map<Lookup, Fill> awaited = new HashMap<>();
  private final Map<Lookup.OfItem, Fill> led = new LinkedHashMap<>();

  // What became of our own request. Set before the future that the reply waits for completes.
  private JsonNode fetched = MissingNode.getInstance();
  private @Nullable Reply refusal;

  BatchRead(Batch batch, Backend backend, Fills fills) {
    this.batch = batch;
    this.backend = backend;
    this.fills = fills;
  }

  CompletableFuture<Reply> run(Function<Lookup, @Nullable Entry> cache) {
    List<CompletableFuture<?>> waits = new ArrayList<>();
    for (Batch.Part part : batch.cached()) {
      for (Lookup.OfItem lookup : part.lookups()) {
        Entry entry = cache.apply(lookup);
        if (entry != null) {
          hits.put(lookup, entry);
          continue;
        }
        Fills.Claim claim = fills.claim(lookup, batch.request().cacheControl().maxAgeNanos());
        awaited.put(lookup, claim.fill());
        waits.add(claim.fill().result);
        if (claim.leads()) {
          led.put(lookup, claim.fill());
        }
      }
    }
    if (!led.isEmpty() || !batch.passed().isEmpty()) {
      waits.add(backend.handle(fillRequest()).thenAccept(this::received));
    }
    CacheOutcome outcome =
        waits.isEmpty()
            ? CacheOutcome.HIT
            : hits.isEmpty() ? CacheOutcome.MISS : CacheOutcome.PARTIAL;
    return CompletableFuture.allOf(waits.toArray(CompletableFuture<?>[]::new))
        .thenCompose(done -> reply())
        .thenApply(reply -> reply.labelled(outcome, batch.tableLabel()));
  }

  private Request fillRequest() {
    ObjectNode json = Json.object();
    ObjectNode tables = json.putObject("RequestItems");
    for (Lookup.OfItem lookup : led.keySet()) {
      tables
          .withObjectProperty(lookup.tableName())
          .put("ConsistentRead", true)
          .withArrayProperty("Keys")
          .add(ValueJson.write(lookup.primaryKey()));
    }
    batch.passed().forEach(reads -> tables.set(reads.tableName(), reads.json()));
    if (batch.capacity() != ReturnConsumedCapacity.NONE) {
      json.put("ReturnConsumedCapacity", batch.capacity().name());
    }
    return Request.of(Operation.BATCH_GET_ITEM, json).onBehalfOf(batch.request());
  }

  private void received(Reply reply) {
    try {
      if (reply.isOk()) {
        fetched = reply.json();
        FetchedItems items = new FetchedItems(fetched);
        led.forEach((lookup, fill) -> store(lookup, fill, items.find(lookup)));
      } else {
        refusal = reply;
        if (batch.cached().size() + batch.passed().size() == 1) {
          fills.refused(batch.cached().get(0).lookups().get(0).key().table(), reply);
        }
      }
    } finally {
      // Other readers must not get an error that may be about another table of this batch.
      Fill.Result rest = reply.isTransient() ? Fill.Result.failed(reply) : Fill.Result.UNANSWERED;
      led.values().forEach(fill -> fills.finish(fill, rest));
    }
  }

  private void store(Lookup lookup, Fill fill, @Nullable Answer answer) {
    if (answer != null) {
      lookup.key().table().stats().spent(answer.spentHalfUnits());
      fills.finish(
          fill, new Fill.Result(fill.entry(answer.body(), answer.halfUnits()), null, null));
    }
  }

  private CompletableFuture<Reply> reply() {
    if (refusal != null && !refusal.isTransient()) {
      return refusal.is(ErrorType.RESOURCE_NOT_FOUND)
          ? CompletableFuture.completedFuture(refusal)
          : backend.handle(batch.request());
    }
    try (MemoryBudget.Share room = batch.request().memory().share(MemoryBudget.Purpose.WORK)) {
      return assemble(room);
    }
  }

  private CompletableFuture<Reply> assemble(MemoryBudget.Share room) {
    BatchReply reply = new BatchReply();
    Reply failure = refusal;
    for (TableReads reads : batch.passed()) {
      reply.pass(reads, fetched);
    }
    for (Batch.Part part : batch.cached()) {
      for (Lookup.OfItem lookup : part.lookups()) {
        Entry entry = hits.get(lookup);
        if (entry == null) {
          Fill.Result result = Objects.requireNonNull(awaited.get(lookup)).result.join();
          entry = result.entry();
          failure = failure != null ? failure : result.failure();
          lookup.key().table().stats().served(entry == null ? 0 : entry.halfUnits());
        }
        // The backend holds the room for what our own request fetched.
        boolean fits = entry == null || led.containsKey(lookup) || fits(entry, part.reads(), room);
        reply.add(part.reads(), lookup.primaryKey(), fits ? entry : null);
      }
    }
    if (reply.isEmpty() && fetched.isMissingNode()) {
      // DynamoDB fails a batch of which it could read nothing.
      return failure != null
          ? CompletableFuture.completedFuture(failure)
          : backend.handle(batch.request());
    }
    return CompletableFuture.completedFuture(reply.finish(batch.capacity(), fetched));
  }

  private static boolean fits(Entry entry, TableReads reads, MemoryBudget.Share room) {
    long trees = reads.projection() == null ? 0 : HeapCost.ofTrees(entry.body());
    try {
      room.take((long) entry.body().length * HeapCost.COPIES + trees);
      return true;
    } catch (DynamoException noRoom) {
      return false;
    }
  }
}
