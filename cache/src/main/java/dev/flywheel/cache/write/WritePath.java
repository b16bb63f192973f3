package dev.flywheel.cache.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.flywheel.cache.change.Change;
import dev.flywheel.cache.change.Stamp;
import dev.flywheel.cache.forward.Forwarder;
import dev.flywheel.cache.forward.Threads;
import dev.flywheel.cache.item.Entries;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.schema.CachedTable;
import dev.flywheel.cache.schema.Tables;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.protocol.Call;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Footprint;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.request.ReturnValues;
import dev.flywheel.protocol.table.TableNames;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Takes a write of items through its phases: resolve its tables, stamp its items, forward it, and
 * apply its outcome. The outcome is applied before the client is answered, whether or not the
 * client is still there.
 */
public final class WritePath {
  private static final byte[] NOTHING = "{}".getBytes(UTF_8);

  private final Forwarder forwarder;
  private final Tables tables;
  private final ItemChanges changes;
  private final ImagePolicy images;
  private final WritesUnderWay underWay;
  private final TableWrites tableWrites;

  public WritePath(
      Forwarder forwarder,
      Tables tables,
      Entries entries,
      ItemChanges changes,
      WritesUnderWay underWay,
      TableWrites tableWrites) {
    this.forwarder = forwarder;
    this.tables = tables;
    this.changes = changes;
    this.images = new ImagePolicy(entries);
    this.underWay = underWay;
    this.tableWrites = tableWrites;
  }

  /** An item of a write that is under way. */
  private record Stamped(WrittenItem item, Stamp stamp) {}

  /** A reply, and whether it answers a request for the new item. */
  private record Sent(Reply reply, boolean returnsNewItem, Reply forClient) {}

  public CompletableFuture<Reply> handle(Request request) {
    Footprint footprint = request.footprint();
    if (!footprint.understood()) {
      return tableWrites.handle(request);
    }
    return Threads.resume(tables.resolve(requireNonNull(footprint.tables())), request.caller())
        .thenCompose(resolved -> underWay.run(request, () -> send(request)));
  }

  /**
   * Invalidates what a write that this cache did not send may have changed. A table that is not in
   * use here is left alone, since it may not be the backend's at all.
   */
  public void wentAround(Footprint written, boolean mayLandLater) {
    Outcome outcome = mayLandLater ? Outcome.UNKNOWN : Outcome.PERHAPS_WRITTEN;
    Set<String> named = written.tables();
    if (named == null) {
      tableWrites.written(Scope.EVERYTHING, outcome);
      return;
    }
    Set<String> wholeTables =
        written.targets().isEmpty()
            ? named
            : applyToItems(written, Map.of(), outcome, null, Caller.BACKGROUND);
    for (String table : wholeTables) {
      if (tables.stats().containsKey(TableNames.nameIn(table))) {
        tableWrites.written(table, outcome);
      }
    }
  }

  private CompletableFuture<Reply> send(Request request) {
    Map<Footprint.Target, Stamped> stamps = stamp(request.footprint());
    return forward(request, stamps)
        .thenCompose(
            sent ->
                learnNewTables(request, sent.reply())
                    .thenApply(known -> apply(request, stamps, sent)))
        .whenComplete(
            (reply, fault) -> stamps.values().forEach(held -> changes.release(held.stamp())));
  }

  private Map<Footprint.Target, Stamped> stamp(Footprint footprint) {
    Map<Footprint.Target, Stamped> stamps = new HashMap<>();
    for (Footprint.Target target : footprint.targets()) {
      CachedTable table = tables.findOn(target.tableName());
      WrittenItem item = table == null ? null : WrittenItem.of(table, target);
      if (item != null) {
        item.table().stats().writes.increment();
        stamps.put(target, new Stamped(item, changes.stamp(item.table(), item.key())));
      }
    }
    return stamps;
  }

  private CompletableFuture<Sent> forward(Request request, Map<Footprint.Target, Stamped> stamps) {
    WrittenItem only =
        request.call() instanceof Call.WriteItem && !stamps.isEmpty()
            ? stamps.values().iterator().next().item()
            : null;
    if (only == null || !images.asks(only)) {
      return asItCame(request);
    }
    return forwarder
        .send(request.with("ReturnValues", TextNode.valueOf("ALL_NEW")).withOptionalReplyBody())
        .thenCompose(
            reply -> {
              if (reply.is(ErrorType.ACCESS_DENIED)) {
                return withoutImage(request, only);
              }
              images.received(only, reply);
              Reply forClient =
                  reply.isOk() ? Reply.of(200, NOTHING).withRequestId(reply.requestId()) : reply;
              return completedFuture(new Sent(reply, true, forClient));
            });
  }

  /** An IAM policy can forbid the {@code ReturnValues} that we added. Nothing was written. */
  private CompletableFuture<Sent> withoutImage(Request request, WrittenItem item) {
    return asItCame(request)
        .thenApply(
            sent -> {
              if (sent.reply().isOk()) {
                item.table().images().deny();
              }
              return sent;
            });
  }

  private CompletableFuture<Sent> asItCame(Request request) {
    boolean returnsNewItem =
        request.call() instanceof Call.WriteItem one
            && one.write().returnValues() == ReturnValues.ALL_NEW;
    return forwarder.send(request).thenApply(reply -> new Sent(reply, returnsNewItem, reply));
  }

  /**
   * A table that we took for absent has just been made. Its schema tells which items were written.
   */
  private CompletableFuture<?> learnNewTables(Request request, Reply reply) {
    List<String> made = new ArrayList<>();
    for (String table : requireNonNull(request.footprint().tables())) {
      if (reply.isOk() && tables.exists(table)) {
        made.add(table);
      }
    }
    return Threads.resume(tables.resolve(made), request.caller());
  }

  private Reply apply(Request request, Map<Footprint.Target, Stamped> stamps, Sent sent) {
    Outcome outcome = Outcome.of(request.operation(), sent.reply());
    if (outcome != Outcome.REFUSED) {
      Reply withNewItem = sent.returnsNewItem() ? sent.reply() : null;
      applyToItems(request.footprint(), stamps, outcome, withNewItem, request.caller())
          .forEach(table -> tableWrites.written(table, outcome));
    } else if (request.call() instanceof Call.WriteItem) {
      stamps.values().forEach(held -> tables.refused(held.item().table(), sent.reply()));
    }
    return forwarder.asUncached(request, BypassReason.WRITE, sent.forClient());
  }

  /** Gives the tables in which the write cannot be pinned to items. */
  private Set<String> applyToItems(
      Footprint written,
      Map<Footprint.Target, Stamped> stamps,
      Outcome outcome,
      @Nullable Reply withNewItem,
      Caller caller) {
    try {
      Set<String> wholeTables = new HashSet<>();
      Map<CachedTable, List<Change>> byTable = new HashMap<>();
      for (Footprint.Target target : written.targets()) {
        if (!addChange(target, stamps.get(target), outcome, withNewItem, byTable)) {
          wholeTables.add(target.tableName());
        }
      }
      byTable.forEach((table, some) -> changes.apply(table, some, null, caller));
      return wholeTables;
    } catch (RuntimeException bug) {
      // The write has happened. Its client must hear so, and must not read anything older.
      System.getLogger(WritePath.class.getName())
          .log(Level.ERROR, "The cache failed to apply a write", bug);
      return requireNonNull(written.tables());
    }
  }

  /** Returns false if the target cannot be pinned to one item. */
  private boolean addChange(
      Footprint.Target target,
      @Nullable Stamped stamped,
      Outcome outcome,
      @Nullable Reply withNewItem,
      Map<CachedTable, List<Change>> byTable) {
    // By name: an ARN that is not the table's own should mean another table, but some backends
    // ignore its account and region. The schema may also have changed since the stamp was taken.
    CachedTable table = tables.findOn(TableNames.nameIn(target.tableName()));
    if (table == null) {
      return false;
    }
    Stamped held = stamped != null && stamped.item().table().equals(table) ? stamped : null;
    WrittenItem item = held != null ? held.item() : WrittenItem.of(table, target);
    if (item == null) {
      return tables.find(target.tableName()) == null; // Another account's table, with another key.
    }
    Change change = item.change(outcome, held == null ? null : held.stamp(), withNewItem);
    if (change != null) {
      byTable.computeIfAbsent(table, any -> new ArrayList<>()).add(change);
    }
    return true;
  }
}
