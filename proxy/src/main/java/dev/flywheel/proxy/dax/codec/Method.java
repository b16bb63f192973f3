package dev.flywheel.proxy.dax.codec;

import dev.flywheel.protocol.Operation;
import dev.flywheel.proxy.dax.cbor.MalformedException;
import org.jspecify.annotations.Nullable;

/** DAX's methods. A request has no length, so the number of its arguments must be known. */
public enum Method {
  GET_ITEM(263244906, 3, Operation.GET_ITEM),
  PUT_ITEM(-2106490455, 4, Operation.PUT_ITEM),
  DELETE_ITEM(1013539361, 3, Operation.DELETE_ITEM),
  UPDATE_ITEM(1425579023, 3, Operation.UPDATE_ITEM),
  QUERY(-931250863, 3, Operation.QUERY),
  SCAN(-1875390620, 2, Operation.SCAN),
  BATCH_GET_ITEM(-697851100, 2, Operation.BATCH_GET_ITEM),
  BATCH_WRITE_ITEM(116217951, 2, Operation.BATCH_WRITE_ITEM),
  TRANSACT_GET_ITEMS(1866287579, 4, Operation.TRANSACT_GET_ITEMS),
  TRANSACT_WRITE_ITEMS(-1160037738, 9, Operation.TRANSACT_WRITE_ITEMS),

  AUTHORIZE_CONNECTION(1489122155, 5, null),
  ENDPOINTS(455855874, 0, null),
  DEFINE_KEY_SCHEMA(-742646399, 1, null),
  DEFINE_ATTRIBUTE_LIST_ID(-1230579644, 1, null),
  DEFINE_ATTRIBUTE_LIST(670678385, 1, null);

  private static final Method[] ALL = values();

  private final int id;
  private final int arguments;
  private final @Nullable Operation operation;

  Method(int id, int arguments, @Nullable Operation operation) {
    this.id = id;
    this.arguments = arguments;
    this.operation = operation;
  }

  /** Throws {@link MalformedException} for an unknown id. */
  public static Method of(long id) {
    for (Method method : ALL) {
      if (method.id == id) {
        return method;
      }
    }
    throw new MalformedException("the method " + id + " is unknown");
  }

  public int id() {
    return id;
  }

  public int arguments() {
    return arguments;
  }

  /** Null for the protocol's own methods. */
  public @Nullable Operation operation() {
    return operation;
  }
}
