package dev.flywheel.cache.write;

import dev.flywheel.cache.forward.Bypass;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.cache.write.Invalidator.Images;
import dev.flywheel.protocol.ItemChange.Image;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.request.ConditionCheck;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.ReturnValues;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Sends writes of items to the backend. Each kills its scopes after the backend has replied and
 * before the client is answered, whether or not the client is still there.
 */
public final class Writes {
  private static final Set<Operation> SINGLE =
      EnumSet.of(Operation.PUT_ITEM, Operation.UPDATE_ITEM, Operation.DELETE_ITEM);

  /** A target whose key is proved. */
  private record Keyed(CachedTable table, Item key, ItemWrite write, WriteThrough.Hold hold) {}

  /** A request's targets: single items where their keys are proved, and otherwise whole tables. */
  private record Footprint(Operation operation, List<Keyed> items, Set<String> wholeTables) {}

  private final Bypass bypass;
  private final Tables tables;
  private final Invalidator invalidator;
  private final WriteThrough writeThrough;
  private final WritesUnderWay underWay;
  private final WholeTableWrites notUnderstood;

  public Writes(
      Bypass bypass,
      Tables tables,
      Invalidator invalidator,
      WriteThrough writeThrough,
      WritesUnderWay underWay,
      WholeTableWrites notUnderstood) {
    this.bypass = bypass;
    this.tables = tables;
    this.invalidator = invalidator;
    this.writeThrough = writeThrough;
    this.underWay = underWay;
    this.notUnderstood = notUnderstood;
  }

  public CompletableFuture<Reply> handle(Request request) {
    List<Target> targets;
    try {
      targets = Target.allOf(request);
    } catch (DynamoException invalid) {
      return notUnderstood.handle(request);
    }
    if (targets.isEmpty()) {
      return bypass.forward(request, BypassReason.UNCACHEABLE_OPERATION);
    }
    Set<String> names = targets.stream().map(Target::tableName).collect(Collectors.toSet());
    return tables
        .resolve(names)
        .thenCompose(resolved -> underWay.run(names, () -> send(request, targets)));
  }

  private CompletableFuture<Reply> send(Request request, List<Target> targets) {
    Footprint footprint = footprint(request.operation(), targets);
    if (!SINGLE.contains(request.operation()) || footprint.items().isEmpty()) {
      return bypass
          .forward(request, BypassReason.WRITE)
          .thenApply(reply -> settle(footprint, ReturnValues.NONE, reply));
    }
    Keyed only = footprint.items().get(0);
    ReturnedImage image = ReturnedImage.wanted(only.write(), only.table());
    if (writeThrough.isShadow() || only.table().deniesImages() || !image.addsAnything()) {
      return bypass
          .forward(request, BypassReason.WRITE)
          .thenApply(reply -> settle(footprint, only.write().returnValues(), reply));
    }
    return bypass
        .forward(image.addTo(request), BypassReason.WRITE)
        .thenCompose(
            reply ->
                reply.is(ErrorType.ACCESS_DENIED)
                    ? sendAsItCame(request, footprint, only)
                    : CompletableFuture.completedFuture(
                        image.narrow(settle(footprint, image.values(), reply))));
  }

  /** An IAM policy can forbid the {@code ReturnValues} that we added. Nothing was written. */
  private CompletableFuture<Reply> sendAsItCame(Request request, Footprint footprint, Keyed only) {
    return bypass
        .resend(request, BypassReason.WRITE)
        .thenApply(
            reply -> {
              if (reply.isOk()) {
                only.table().denyImages();
              }
              return settle(footprint, only.write().returnValues(), reply);
            });
  }

  private Footprint footprint(Operation operation, List<Target> targets) {
    Footprint footprint = new Footprint(operation, new ArrayList<>(), new HashSet<>());
    for (Target target : targets) {
      CachedTable table = tables.findOn(target.tableName());
      if (table == null) {
        footprint.wholeTables().add(target.tableName());
        continue;
      }
      table.stats().writes.increment();
      try {
        ItemWrite write = target.write().apply(table.schema().key());
        Item key = write.checkedKey(table.schema().key());
        footprint.items().add(new Keyed(table, key, write, writeThrough.hold(table, key)));
      } catch (DynamoException unproved) {
        footprint.wholeTables().add(target.tableName());
      }
    }
    return footprint;
  }

  private Reply settle(Footprint footprint, ReturnValues sent, Reply reply) {
    Outcome outcome = Outcome.UNKNOWN;
    boolean settled = false;
    try {
      outcome = Outcome.of(footprint.operation(), reply);
      for (Keyed item : footprint.items()) {
        settle(item, outcome, sent, reply);
      }
      settled = true;
    } catch (DynamoException unreadableReply) {
      outcome = Outcome.UNKNOWN;
    } finally {
      for (Keyed item : footprint.items()) {
        writeThrough.release(item.hold());
        // If the schema changed meanwhile, entries may lie in scopes that this write never knew.
        if (!settled || tables.find(item.table().name()) != item.table()) {
          footprint.wholeTables().add(item.table().name());
        }
      }
      for (String table : footprint.wholeTables()) {
        notUnderstood.settle(table, outcome);
      }
    }
    if (reply.is(ErrorType.RESOURCE_NOT_FOUND) && SINGLE.contains(footprint.operation())) {
      footprint.items().forEach(item -> tables.redefined(item.table().name()));
    }
    return reply;
  }

  private void settle(Keyed item, Outcome outcome, ReturnValues sent, Reply reply) {
    boolean onlyChecked = item.write() instanceof ConditionCheck;
    if (outcome == Outcome.REFUSED || (onlyChecked && outcome != Outcome.CONFLICT)) {
      return;
    }
    Images images = Images.UNKNOWN;
    if (outcome == Outcome.WRITTEN) {
      images = ReturnedImage.images(item.write(), sent, reply);
      // Backends differ on whether an update that leaves only the key has made an item.
      boolean bareKey = images.touched() != null && item.key().equals(images.after().item());
      writeThrough.written(item.hold(), bareKey ? Image.UNKNOWN : images.after());
    } else {
      // After a conflict too, or optimistic locking would reread a stale version until it expired.
      invalidator.item(item.table(), item.key(), outcome.doubt());
    }
    invalidator.pages(item.table(), item.key(), outcome.doubt());
    if (outcome == Outcome.CONFLICT) {
      images = ReturnedImage.ofConflict(item.write(), reply);
    }
    invalidator.indexes(item.table(), item.key(), images, outcome.doubt());
  }
}
