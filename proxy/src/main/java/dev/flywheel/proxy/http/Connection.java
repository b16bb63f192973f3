package dev.flywheel.proxy.http;

import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.proxy.http.Silence.Limit;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection, as a state machine. It serves one request at a time, and those that are
 * pipelined behind it wait undecoded in its {@link Input}. Whatever happens ends in {@link
 * #advance}, which takes steps until it must wait. Owned by the connection's event loop.
 *
 * <pre>
 *         ┌──────────────────────────────────┐
 *         │                                  ▼
 * IDLE ───┼─▶ PLAIN_BODY ─────────────────▶ ASKING ─▶ SENDING ─▶ IDLE or CLOSING
 *         │                                  ▲           ▲
 *         └─▶ GENERAL_HEAD ─▶ GENERAL_BODY ──┘           │
 *                  └───────────────┴─▶ DISCARDING ───────┘
 * </pre>
 */
final class Connection {
  private enum State {
    /** Between requests. */
    IDLE,
    /** A {@link PlainRequest}'s head has arrived, but not all of its body. */
    PLAIN_BODY,
    /** Decoding the head of any other request. */
    GENERAL_HEAD,
    /** Collecting that request's body. */
    GENERAL_BODY,
    /** Skipping the body of a request already answered. SDKs send it all before they read. */
    DISCARDING,
    /** Waiting for the backend. */
    ASKING,
    /** Waiting for the client to read enough of its replies. */
    SENDING,
    /** The last reply is on its way, and further input is ignored. */
    CLOSING,
    CLOSED
  }

  private final Shared shared;
  private final Consumer<Connection> onClosed;
  private final Silence silence = new Silence();
  private final Input input;
  private final Output output;
  private final RequestBody body;
  private final Exchange exchange;
  private final GeneralDecoder decoder;
  private final Runnable takeSteps = this::takeSteps;

  private State state = State.IDLE;
  private boolean stepping;
  private boolean draining;
  private boolean lastRequest;

  /** Whether any output that is still unsent may include a write's reply. */
  private boolean owesWriteReply;

  private int plainBytes;
  private @Nullable Head generalHead;

  Connection(ChannelHandlerContext context, Shared shared, Consumer<Connection> onClosed) {
    this.shared = shared;
    this.onClosed = onClosed;
    input = new Input(context.channel(), shared.budget());
    output = new Output(context, shared.encoder(), silence, this::advance);
    body = new RequestBody(shared.budget());
    exchange = new Exchange(context.channel(), shared, body, this::replied);
    decoder = new GeneralDecoder(context);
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
      case IDLE -> draining ? startClosing() : input.size() > 0 && readPlain();
      case PLAIN_BODY -> input.size() >= plainBytes && readPlain();
      case GENERAL_HEAD -> draining ? startClosing() : readGeneralHead();
      case GENERAL_BODY, DISCARDING -> readGeneralBody();
      case ASKING -> false;
      case SENDING -> !output.isBackedUp() && (lastRequest ? startClosing() : enter(State.IDLE));
      case CLOSING, CLOSED -> {
        input.clear();
        yield false;
      }
    };
  }

  private boolean readPlain() {
    PlainRequest plain = shared.plainRequest();
    plainBytes = plain.measure(input.bytes());
    if (plainBytes < 0) {
      return enter(State.GENERAL_HEAD);
    }
    if (state == State.IDLE) {
      begin(plain, false);
    }
    if (input.size() < plainBytes) {
      return enter(State.PLAIN_BODY);
    }
    state = State.ASKING;
    exchange.serve(plain, plain.take(input.bytes()));
    return true;
  }

  private boolean readGeneralHead() {
    HttpRequest request = (HttpRequest) decoder.next(input.bytes());
    if (request == null) {
      return false;
    }
    HttpReply malformed = HttpReply.toMalformed(request);
    if (malformed != null) {
      ReferenceCountUtil.release(request);
      output.send(malformed, true);
      return startClosing();
    }
    Head head = Head.of(request.uri(), request.headers());
    boolean fromWebPage = begin(head, !request.protocolVersion().isKeepAliveDefault());
    lastRequest = !HttpUtil.isKeepAlive(request);
    // If it is answered now, such a client may or may not send its body. Only closing is safe.
    boolean awaitsContinue = HttpUtil.is100ContinueExpected(request);
    if (!request.method().equals(HttpMethod.POST)) {
      output.send(HttpReply.toOtherMethod(request, fromWebPage), lastRequest || awaitsContinue);
      return awaitsContinue ? startClosing() : enter(State.DISCARDING);
    }
    try {
      body.expect(HttpUtil.getContentLength(request, -1L));
    } catch (DynamoException tooLarge) {
      lastRequest |= awaitsContinue;
      refuse(tooLarge);
      return !awaitsContinue || startClosing();
    }
    if (awaitsContinue) {
      output.sendContinue();
    }
    generalHead = head;
    return enter(State.GENERAL_BODY);
  }

  /** Returns whether the request is a web page's, and those are admitted. */
  private boolean begin(Head head, boolean http10) {
    long now = System.nanoTime();
    silence.end(now);
    exchange.begin(head, now);
    boolean fromWebPage =
        shared.gate().admitsWebPages() && head.get(HttpHeaderNames.ORIGIN) != null;
    output.address(fromWebPage, http10);
    return fromWebPage;
  }

  private boolean readGeneralBody() {
    HttpContent piece = (HttpContent) decoder.next(input.bytes());
    if (piece == null) {
      return false;
    }
    try {
      if (piece.decoderResult().isFailure()) {
        body.release();
        return startClosing();
      }
      if (state == State.GENERAL_BODY) {
        body.append(piece.content());
      }
    } catch (DynamoException refused) {
      refuse(refused);
    } finally {
      piece.release();
    }
    if (!(piece instanceof LastHttpContent)) {
      return true;
    }
    Head head = generalHead;
    generalHead = null;
    if (state != State.GENERAL_BODY) {
      return enter(State.SENDING);
    }
    state = State.ASKING;
    exchange.serve(Objects.requireNonNull(head));
    return true;
  }

  /** Answers before the body has all arrived. */
  private void refuse(DynamoException error) {
    send(Reply.error(error), null);
    enter(State.DISCARDING);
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
    output.send(reply, room, lastRequest || draining, now);
  }

  private boolean startClosing() {
    // At a stop, a client with nothing under way need not be waited for.
    output.closeWhenSent(!draining || input.size() > 0);
    return enter(State.CLOSING);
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
    onClosed.accept(this);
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
    return state == State.PLAIN_BODY || state == State.GENERAL_BODY || state == State.DISCARDING;
  }

  private boolean holdsScarceMemory() {
    return (output.isSendingLarge() || body.length() > MemoryBudget.FREE_BYTES)
        && shared.budget().isPressed(System.nanoTime());
  }
}
