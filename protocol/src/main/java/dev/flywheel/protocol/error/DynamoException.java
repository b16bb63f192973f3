package dev.flywheel.protocol.error;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** An error for the client. It is an answer rather than a fault, so it has no stack trace. */
public final class DynamoException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorType type;
  private final String message;
  private final ObjectNode details = JsonNodeFactory.instance.objectNode();

  public DynamoException(ErrorType type, String message) {
    super(message, null, false, false);
    this.type = type;
    this.message = message;
  }

  public static DynamoException validation(String message) {
    return new DynamoException(ErrorType.VALIDATION, message);
  }

  /** A validation error with DynamoDB's usual opening for a bad value. */
  public static DynamoException invalidParameter(String detail) {
    return validation("One or more parameter values were invalid: " + detail);
  }

  /** The error for JSON of another type than its place takes. */
  public static DynamoException unexpectedValue(String expected) {
    return new DynamoException(ErrorType.SERIALIZATION, "Unexpected value: expected " + expected);
  }

  /** A validation error with words around it that say where it arose; any other as it is. */
  public DynamoException within(String before, String after) {
    return type == ErrorType.VALIDATION ? validation(before + message + after) : this;
  }

  /** Adds a field to the error's body, such as {@code CancellationReasons}. */
  public DynamoException with(String field, JsonNode value) {
    details.set(field, value);
    return this;
  }

  public ErrorType type() {
    return type;
  }

  @Override
  public String getMessage() {
    return message;
  }

  public ObjectNode toJson() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("__type", type.qualifiedName())
        .put(type.messageField(), message)
        .setAll(details);
  }
}
