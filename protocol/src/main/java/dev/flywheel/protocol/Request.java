package dev.flywheel.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.memory.MemoryBudget;
import org.jspecify.annotations.Nullable;

/** One API call. It holds its raw bytes, and parses them once, when first asked. */
public final class Request {
  /** The {@link #maxAgeNanos} of a request that sets no bound. */
  public static final long ANY_AGE = Long.MAX_VALUE;

  private final Operation operation;
  private final String target;
  private final byte[] body;
  private final long maxAgeNanos;
  private final MemoryBudget memory;

  // A request passes from thread to thread through executors and futures, which publish this.
  private @Nullable ObjectNode json;

  public Request(Operation operation, String target, byte[] body, long maxAgeNanos) {
    this(operation, target, body, maxAgeNanos, MemoryBudget.UNLIMITED);
  }

  /** A request as it arrived. The target is kept because unknown ones are forwarded too. */
  public Request(
      Operation operation, String target, byte[] body, long maxAgeNanos, MemoryBudget memory) {
    this.operation = operation;
    this.target = target;
    this.body = body;
    this.maxAgeNanos = maxAgeNanos;
    this.memory = memory;
  }

  public static Request of(Operation operation, byte[] body) {
    return new Request(operation, operation.target(), body, ANY_AGE);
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

  /** The oldest cached answer that the client accepts: 0 for {@code Cache-Control: no-cache}. */
  public long maxAgeNanos() {
    return maxAgeNanos;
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

  /** Where a backend finds the room for a large reply. */
  public MemoryBudget memory() {
    return memory;
  }

  /** This request, sent to answer another, whose budget its reply counts against. */
  public Request onBehalfOf(Request cause) {
    Request request = new Request(operation, target, body, maxAgeNanos, cause.memory);
    request.json = json;
    return request;
  }

  /** This request with one top-level parameter set. */
  public Request with(String parameter, JsonNode value) {
    ObjectNode copy = Json.object().setAll(json());
    return of(operation, copy.<ObjectNode>set(parameter, value)).onBehalfOf(this);
  }
}
