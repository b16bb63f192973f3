package dev.flywheel.cache.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.cache.entry.Bodies;
import dev.flywheel.cache.table.CachedTable;
import dev.flywheel.cache.write.Invalidator.Images;
import dev.flywheel.protocol.ItemChange.Image;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.ItemWrite;
import dev.flywheel.protocol.request.PutItemRequest;
import dev.flywheel.protocol.request.ReturnValues;
import dev.flywheel.protocol.request.UpdateItemRequest;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import org.jspecify.annotations.Nullable;

/**
 * Uses {@code ReturnValues}, which costs no capacity, to learn what a write did: the old item of a
 * put or delete for its index keys, and the new item of an update.
 *
 * @param values what to ask for, such that the client's own wish can be met from it
 * @param addsOnFailure whether to ask for the item that fails the condition, as the client has not
 */
record ReturnedImage(ItemWrite write, ReturnValues values, boolean addsOnFailure) {
  static ReturnedImage wanted(ItemWrite write, CachedTable table) {
    boolean indexed = !table.globalIndexes().isEmpty();
    boolean mayFail = !write.condition().equals(Condition.always());
    return new ReturnedImage(
        write,
        values(write, table, indexed),
        indexed && mayFail && !write.options().oldItemOnFailure());
  }

  boolean addsAnything() {
    return addsOnFailure || values != write.returnValues();
  }

  Request addTo(Request request) {
    ObjectNode json = Json.object().setAll(request.json());
    json.put("ReturnValues", values.name());
    if (addsOnFailure) {
      json.put("ReturnValuesOnConditionCheckFailure", "ALL_OLD");
    }
    return Request.of(request.operation(), json).onBehalfOf(request);
  }

  private static ReturnValues values(ItemWrite write, CachedTable table, boolean indexed) {
    ReturnValues asked = write.returnValues();
    if (!(write instanceof UpdateItemRequest update)) {
      return indexed ? ReturnValues.ALL_OLD : asked;
    }
    return switch (asked) {
      case NONE -> indexed || !table.settings().itemTtl().isZero() ? ReturnValues.ALL_NEW : asked;
      case UPDATED_NEW -> indexed && namesNoPosition(update) ? ReturnValues.ALL_NEW : asked;
      case UPDATED_OLD -> indexed && namesNoPosition(update) ? ReturnValues.ALL_OLD : asked;
      case ALL_NEW, ALL_OLD -> asked;
    };
  }

  /** What a successful write proves, if it was sent asking for these values. */
  static Images images(ItemWrite write, ReturnValues sent, Reply reply) {
    boolean whole = sent == ReturnValues.ALL_OLD || sent == ReturnValues.ALL_NEW;
    Item returned = whole ? attributes(reply.json()) : null;
    Image before = sent == ReturnValues.ALL_OLD ? Image.of(returned) : Image.UNKNOWN;
    if (write instanceof UpdateItemRequest update) {
      // An update that only removes leaves an absent item absent, and has no image to return.
      boolean proved =
          sent == ReturnValues.ALL_NEW && (returned != null || !update.update().creates());
      Image after = proved ? Image.of(returned) : Image.UNKNOWN;
      return new Images(before, after, update.touchedAttributes());
    }
    Image after = write instanceof PutItemRequest put ? Image.of(put.item()) : Image.ABSENT;
    return new Images(before, after, null);
  }

  /**
   * The index keys under which a client whose write was rejected may have read the item. Nothing
   * was written, so these are only hints, and where there is none the index is left alone.
   */
  static Images ofConflict(ItemWrite write, Reply reply) {
    JsonNode found = reply.json().path("Item");
    return new Images(
        Image.of(found.isEmpty() ? null : ValueJson.readItem(found)),
        Image.of(write instanceof PutItemRequest put ? put.item() : null),
        null);
  }

  /** The reply with only what the client asked for. */
  Reply narrow(Reply reply) {
    if (addsOnFailure && reply.is(ErrorType.CONDITIONAL_CHECK_FAILED)) {
      byte[] error = Bodies.cut(reply.body(), "Item").rest();
      return Reply.of(reply.status(), error).labelled(reply.outcome(), reply.table());
    }
    if (!reply.isOk() || values == write.returnValues()) {
      return reply;
    }
    ObjectNode json = reply.json();
    JsonNode whole = json.remove("Attributes");
    if (whole != null
        && write.returnValues() != ReturnValues.NONE
        && write instanceof UpdateItemRequest update) {
      Item updated = update.update().targets().apply(ValueJson.readItem(whole));
      if (!updated.attributes().isEmpty()) {
        json.set("Attributes", ValueJson.write(updated));
      }
    }
    return Reply.ok(json).labelled(reply.outcome(), reply.table());
  }

  /** List positions shift as an update runs, so what it wrote cannot be read off an image. */
  private static boolean namesNoPosition(UpdateItemRequest update) {
    return update.update().targets().paths().stream()
        .flatMap(path -> path.steps().stream())
        .noneMatch(DocumentPath.Position.class::isInstance);
  }

  private static @Nullable Item attributes(JsonNode reply) {
    JsonNode attributes = reply.path("Attributes");
    return attributes.isEmpty() ? null : ValueJson.readItem(attributes);
  }
}
