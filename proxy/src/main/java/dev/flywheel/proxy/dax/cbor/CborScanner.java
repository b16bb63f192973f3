package dev.flywheel.proxy.dax.cbor;

import static dev.flywheel.proxy.dax.cbor.MalformedException.require;

import io.netty.buffer.ByteBuf;

/**
 * Finds where a run of CBOR values ends, as its bytes arrive. A DAX request states no length. Each
 * byte is looked at once at most, and the content of strings not at all.
 */
public final class CborScanner {
  /** A request's arguments are shallow, as values and expressions travel inside byte strings. */
  private static final int MAX_DEPTH = 8;

  private static final int UNTIL_BREAK = -1;

  /** How many values each open level still lacks. */
  private final long[] lacking = new long[MAX_DEPTH];

  private int depth;
  private long stringBytesLeft;
  private long length;
  private int maxLength;

  /** Starts on so many values, which may take so many bytes. */
  public void start(int values, int maxLength) {
    this.maxLength = maxLength;
    lacking[0] = values;
    depth = 1;
    stringBytesLeft = 0;
    length = 0;
  }

  /**
   * How many of the input's next bytes belong to the values. The caller takes those off the input
   * before it calls again.
   *
   * @throws MalformedException as soon as they are seen not to be CBOR, or to be past a limit
   */
  public int scan(ByteBuf in) {
    int at = in.readerIndex();
    while (true) {
      int skipped = (int) Math.min(stringBytesLeft, in.writerIndex() - at);
      at += skipped;
      stringBytesLeft -= skipped;
      while (depth > 0 && lacking[depth - 1] == 0) {
        depth--;
      }
      if (depth == 0 || at == in.writerIndex()) {
        return at - in.readerIndex();
      }
      int first = in.getUnsignedByte(at);
      int headLength = Heads.length(first);
      if (at + headLength > in.writerIndex()) {
        return at - in.readerIndex();
      }
      length += headLength;
      meet(first, Heads.argument(in, at));
      requireRoom(0);
      at += headLength;
    }
  }

  public boolean isComplete() {
    return depth == 0 && stringBytesLeft == 0;
  }

  private void meet(int first, long argument) {
    int major = Heads.major(first);
    if (first == Heads.BREAK) {
      require(lacking[--depth] == UNTIL_BREAK, "a break ends nothing");
      return;
    }
    if (major != Heads.TAG && lacking[depth - 1] > 0) {
      lacking[depth - 1]--;
    }
    if (Heads.isIndefinite(first)) {
      open(UNTIL_BREAK);
    } else if (major == Heads.BYTES || major == Heads.TEXT) {
      requireRoom(argument);
      stringBytesLeft = argument;
      length += argument;
    } else if (major == Heads.ARRAY || major == Heads.MAP) {
      requireRoom(argument);
      open(major == Heads.MAP ? 2 * argument : argument);
    }
  }

  private void open(long values) {
    require(depth < MAX_DEPTH, "arguments are nested too deeply");
    lacking[depth++] = values;
  }

  private void requireRoom(long bytes) {
    if (bytes < 0 || bytes > maxLength - length) {
      throw new MalformedException("a message is longer than " + maxLength + " bytes");
    }
  }
}
