package dev.flywheel.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.memory.MemoryBudget;
import org.jspecify.annotations.Nullable;

/** One API call. It holds its raw bytes, and decodes them once, when first asked. */
public final class Request {
  private final Operation operation;
  private final String target;
  private final byte[] body;
  private final CacheControl cacheControl;
  private final Caller caller;
  private final boolean replyBodyOptional;

  // A request passes from thread to thread through executors and futures, which publish these.
  private @Nullable ObjectNode json;
  private @Nullable Call call;
  private @Nullable Footprint footprint;

  /** A request as it arrived. The target is kept because unknown ones are forwarded too. */
  public Request(
      Operation operation, String target, byte[] body, CacheControl cacheControl, Caller caller) {
    this(operation, target, body, cacheControl, caller, false);
  }

  private Request(
      Operation operation,
      String target,
      byte[] body,
      CacheControl cacheControl,
      Caller caller,
      boolean replyBodyOptional) {
    this.operation = operation;
    this.target = target;
    this.body = body;
    this.cacheControl = cacheControl;
    this.caller = caller;
    this.replyBodyOptional = replyBodyOptional;
  }

  public static Request of(Operation operation, byte[] body) {
    return new Request(
        operation, operation.target(), body, CacheControl.DEFAULT, Caller.BACKGROUND);
  }

  /** A request of our own making. The caller must not change the tree afterwards. */
  public static Request of(Operation operation, ObjectNode json) {
    Request request = of(operation, Json.bytes(json));
    request.json = json;
    return request;
  }

  public Operation operation() {
    return operation;
  }

  public String target() {
    return target;
  }

  /** The uncompressed body. Not to be changed. */
  public byte[] body() {
    return body;
  }

  public CacheControl cacheControl() {
    return cacheControl;
  }

  public Caller caller() {
    return caller;
  }

  /** Where a backend finds the room for a large reply. */
  public MemoryBudget memory() {
    return caller.memory();
  }

  /** See {@link #withOptionalReplyBody}. */
  public boolean isReplyBodyOptional() {
    return replyBodyOptional;
  }

  /**
   * The parsed body. Not to be changed: see {@link #with}.
   *
   * @throws dev.flywheel.protocol.error.DynamoException if the body is not a JSON object
   */
  public ObjectNode json() {
    ObjectNode parsed = json;
    if (parsed == null) {
      parsed = Json.parseObject(body);
      json = parsed;
    }
    return parsed;
  }

  public Call call() {
    Call decoded = call;
    if (decoded == null) {
      decoded = Call.decode(this);
      call = decoded;
    }
    return decoded;
  }

  public Footprint footprint() {
    Footprint found = footprint;
    if (found == null) {
      found = Footprint.of(this);
      footprint = found;
    }
    return found;
  }

  /** This request as another caller's. */
  public Request from(Caller other) {
    return copy(other, replyBodyOptional);
  }

  /**
   * This write, whose client needs only to know that it succeeded. Once that is known, a backend
   * gives up a body that is large, slow or broken, and answers {@link Reply#okWithoutBody}.
   */
  public Request withOptionalReplyBody() {
    return copy(caller, true);
  }

  /** This request with one top-level parameter set. */
  public Request with(String parameter, JsonNode value) {
    ObjectNode copy = Json.object().setAll(json());
    return of(operation, copy.<ObjectNode>set(parameter, value)).from(caller);
  }

  private Request copy(Caller caller, boolean replyBodyOptional) {
    Request request = new Request(operation, target, body, cacheControl, caller, replyBodyOptional);
    request.json = json;
    request.call = call;
    request.footprint = footprint;
    return request;
  }
}
