package dev.flywheel.proxy.socket;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.socket.Silence.Limit;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection, as a state machine. It serves one request at a time, and those that are
 * pipelined behind it wait undecoded in its {@link Input}. Whatever happens ends in {@link
 * #advance}, which takes steps until it must wait. A subclass reads its protocol's requests. Owned
 * by the connection's event loop.
 *
 * <pre>
 * READING ─▶ ASKING ─▶ SENDING ─▶ READING or CLOSING
 * </pre>
 */
public abstract class Connection {
  private enum State {
    /** Between requests, or in the middle of one. */
    READING,
    /** Waiting for the backend. */
    ASKING,
    /** Waiting for the client to read enough of its replies. */
    SENDING,
    /** The last reply is on its way, and further input is ignored. */
    CLOSING,
    CLOSED
  }

  protected final Input input;
  protected final Output output;
  protected final RequestBody body;
  protected final Exchange exchange;

  /** Whether the connection closes after the reply to the request under way. */
  protected boolean lastRequest;

  private final Shared shared;
  private final Silence silence = new Silence();
  private final Runnable takeSteps = this::takeSteps;

  private State state = State.READING;
  private boolean stepping;
  private boolean draining;

  /** Whether any output that is still unsent may include a write's reply. */
  private boolean owesWriteReply;

  protected Connection(ChannelHandlerContext context, Shared shared, Door door) {
    this.shared = shared;
    input = new Input(context.channel(), shared.budget());
    output = new Output(context, shared.flusher(), silence, this::advance);
    body = new RequestBody(shared.budget());
    exchange = new Exchange(context.channel(), shared, door, body, this::replied);
  }

  /** Takes one step in reading a request. Returns false if it must wait for more input. */
  protected abstract boolean read();

  /** Whether a request has begun, and the rest of it is awaited. */
  protected abstract boolean isMidRequest();

  /** What goes before a reply's body, in a buffer with room for so much of that body. */
  protected abstract ByteBuf headOf(Reply reply, int bodyBytes, boolean last, long now);

  /** Notes that a request has begun. See {@link Exchange#begin}. */
  protected final void begin(@Nullable Operation operation) {
    long now = System.nanoTime();
    silence.end(now);
    exchange.begin(operation, now);
  }

  /** Stops reading until the reply that the {@link Exchange} is about to await has been sent. */
  protected final void startAsking() {
    enter(State.ASKING);
  }

  /** Answers a request without a backend, perhaps before all of it has arrived. */
  protected final void refuse(DynamoException error) {
    send(exchange.refusal(error), null);
  }

  /** Ends a request that is already answered. */
  protected final boolean startSending() {
    return enter(State.SENDING);
  }

  protected final boolean startClosing() {
    // At a stop, a client with nothing under way need not be waited for.
    output.closeWhenSent(!draining || input.size() > 0);
    return enter(State.CLOSING);
  }

  /** Takes over bytes from the client. */
  void received(ByteBuf bytes) {
    if (isUploading()) {
      silence.transferred(bytes.readableBytes());
    }
    input.add(bytes);
    advance();
    if (state == State.ASKING && exchange.mayWrite() && input.wasReset()) {
      abort();
    }
  }

  /** Finishes the request under way, if there is one, and closes. */
  void drain() {
    draining = true;
    advance();
  }

  /** Goes on as far as the input, the backend and the client's reading allow. */
  void advance() {
    // A reply that is given at once, as a hit's is, calls this from inside a step.
    if (!stepping) {
      shared.loop().run(takeSteps);
    }
  }

  private void takeSteps() {
    stepping = true;
    try {
      while (step()) {}
    } finally {
      stepping = false;
    }
    input.regulate();
  }

  /** Returns false if it must wait. */
  private boolean step() {
    return switch (state) {
      case READING -> (draining && !isMidRequest()) ? startClosing() : read();
      case ASKING -> false;
      case SENDING -> !output.isBackedUp() && (lastRequest ? startClosing() : enter(State.READING));
      case CLOSING, CLOSED -> {
        input.clear();
        yield false;
      }
    };
  }

  private void replied(Reply reply, MemoryBudget.@Nullable Share room) {
    if (state == State.CLOSED) {
      exchange.end(reply, System.nanoTime());
      if (room != null) {
        room.close();
      }
      return;
    }
    input.readFarAhead(false);
    send(reply, room);
    enter(State.SENDING);
    advance();
  }

  private void send(Reply reply, MemoryBudget.@Nullable Share room) {
    long now = System.nanoTime();
    exchange.end(reply, now);
    silence.end(now);
    owesWriteReply = exchange.mayWrite() || (owesWriteReply && output.hasUnsent());
    output.send(
        headOf(reply, Output.firstBytes(reply, room), lastRequest || draining, now), reply, room);
  }

  /** Ends a step. A failure to send may have closed the connection during it, and that is final. */
  private boolean enter(State next) {
    if (state != State.CLOSED) {
      state = next;
    }
    return true;
  }

  /** Closes at once. The client has hung up, or has been silent for too long. */
  void abort() {
    if (state == State.CLOSED) {
      return;
    }
    if (state != State.ASKING) {
      body.release();
    }
    state = State.CLOSED;
    exchange.abandon();
    shared.onClosed().accept(this);
    output.close();
    advance();
  }

  /** Called a few times a second. */
  void sweep() {
    silence.countSweep();
    if (state == State.ASKING) {
      // A client that has pipelined much may hang up behind bytes that we have not read.
      input.readFarAhead(exchange.mayWrite());
      input.regulate();
    } else if (silence.exceeds(silenceLimit()) || (mayGiveWay() && holdsScarceMemory())) {
      abort();
    }
  }

  /**
   * Whether others may have its place or its memory. A transfer that moves keeps them. So does a
   * write's reply, since a client that lost it would repeat the write.
   */
  boolean mayGiveWay() {
    if (state == State.ASKING || (owesWriteReply && output.hasUnsent())) {
      return false;
    }
    boolean transferring = isUploading() || output.hasUnsent();
    return !transferring || silence.exceeds(Limit.CONTENDED);
  }

  long silentSince() {
    return silence.since();
  }

  private Limit silenceLimit() {
    if (output.hasUnsent()) {
      return Limit.DOWNLOAD;
    }
    if (isUploading()) {
      return Limit.UPLOAD;
    }
    return state == State.CLOSING ? Limit.CLOSING : Limit.IDLE;
  }

  private boolean isUploading() {
    return state == State.READING && isMidRequest();
  }

  private boolean holdsScarceMemory() {
    return (output.isSendingLarge() || body.length() > MemoryBudget.FREE_BYTES)
        && shared.budget().isPressed(System.nanoTime());
  }
}
