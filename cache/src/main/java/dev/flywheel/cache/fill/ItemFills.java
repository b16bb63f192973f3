package dev.flywheel.cache.fill;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.budget.Payer;
import dev.flywheel.cache.coherence.Coherence;
import dev.flywheel.cache.forward.Forwarder;
import dev.flywheel.cache.item.Entry;
import dev.flywheel.cache.item.EntryKey;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.result.Result;
import dev.flywheel.protocol.value.ValueJson;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Fills items, one at a time or in a batch. */
public final class ItemFills {
  private static final int MAX_BATCH = 100;

  private final Fills fills;
  private final Forwarder forwarder;
  private final Tables tables;
  private final Coherence coherence;

  public ItemFills(Fills fills, Forwarder forwarder, Tables tables, Coherence coherence) {
    this.fills = fills;
    this.forwarder = forwarder;
    this.tables = tables;
    this.coherence = coherence;
  }

  /** Reads one item with GetItem, unless a fill of it is under way. */
  public CompletableFuture<Fill.Outcome> one(
      CachedTable table, EntryKey key, long maxAge, Payer payer, Spending spending) {
    Fills.Claim claim = claim(table, key, maxAge);
    if (claim.leads()) {
      ObjectNode get = Json.object().put("TableName", table.name()).put("ConsistentRead", true);
      get.set("Key", ValueJson.write(key.primaryKey()));
      send(
          table, spending.request(Operation.GET_ITEM, get), List.of(claim.fill()), payer, spending);
    }
    return claim.fill().outcome();
  }

  /** Reads items with BatchGetItem, apart from those whose fills are under way. */
  public Map<EntryKey, CompletableFuture<Fill.Outcome>> many(
      CachedTable table, Collection<EntryKey> keys, long maxAge, Payer payer, Spending spending) {
    Map<EntryKey, CompletableFuture<Fill.Outcome>> outcomes = new LinkedHashMap<>();
    List<Fill> led = new ArrayList<>();
    for (EntryKey key : keys) {
      Fills.Claim claim = claim(table, key, maxAge);
      outcomes.put(key, claim.fill().outcome());
      if (claim.leads()) {
        led.add(claim.fill());
      }
    }
    for (int from = 0; from < led.size(); from += MAX_BATCH) {
      List<Fill> some = led.subList(from, Math.min(led.size(), from + MAX_BATCH));
      ObjectNode batch = Json.object();
      ArrayNode list =
          batch
              .putObject("RequestItems")
              .putObject(table.name())
              .put("ConsistentRead", true)
              .putArray("Keys");
      some.forEach(fill -> list.add(ValueJson.write(fill.key.primaryKey())));
      send(table, spending.request(Operation.BATCH_GET_ITEM, batch), some, payer, spending);
    }
    return outcomes;
  }

  private Fills.Claim claim(CachedTable table, EntryKey key, long maxAge) {
    Scope scope = table.scopeOf(key);
    return fills.claim(
        key,
        scope,
        (generation, now) -> coherence.lifetime(scope, generation, table.itemTerm(), now),
        maxAge);
  }

  private void send(
      CachedTable table, Request request, List<Fill> led, Payer payer, Spending spending) {
    Unawaited.logFailureOf(
        forwarder
            .send(request)
            .exceptionally(Unanswered::after)
            .thenAccept(
                reply -> {
                  Map<EntryKey, Entry.Content> read = read(table, request, led, reply, spending);
                  led.forEach(fill -> fills.finish(fill, reply, read.get(fill.key), payer));
                }));
  }

  /** What the reply says of each key that it answers for. */
  private Map<EntryKey, Entry.Content> read(
      CachedTable table, Request request, List<Fill> led, Reply reply, Spending spending) {
    if (!reply.isOk()) {
      tables.refused(table, reply);
      return Map.of();
    }
    try {
      Map<EntryKey, Entry.Content> read =
          request.operation() == Operation.GET_ITEM
              ? Map.of(led.get(0).key, Entry.Content.ofItem(reply.result().item()))
              : readBatch(table, led, reply.result());
      int halfUnits = 0;
      for (Entry.Content content : read.values()) {
        halfUnits += content.halfUnits();
      }
      spending.add(table, reply, 2 * halfUnits);
      return read;
    } catch (DynamoException unreadable) {
      return Map.of();
    }
  }

  private static Map<EntryKey, Entry.Content> readBatch(
      CachedTable table, List<Fill> led, Result result) {
    List<ItemBytes> items = result.responses().get(table.name());
    if (items == null) {
      return Map.of(); // A reply that is silent on the table proves no absence.
    }
    Map<EntryKey, Entry.Content> read = new HashMap<>();
    led.forEach(fill -> read.put(fill.key, Entry.Content.ofItem(null)));
    result.unprocessedKeys(table.name()).forEach(key -> read.remove(table.itemKey(key)));
    for (ItemBytes item : items) {
      read.put(table.itemKey(item.decode(table.schema().key()::has)), Entry.Content.ofItem(item));
    }
    return read;
  }
}
