package dev.flywheel.proxy.dax.cbor;

/** Input that no DAX client sends. It ends its connection. Its message quotes none of the input. */
public final class MalformedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MalformedException(String problem) {
    super(problem, null, false, false);
  }

  public static void require(boolean holds, String problem) {
    if (!holds) {
      throw new MalformedException(problem);
    }
  }
}
