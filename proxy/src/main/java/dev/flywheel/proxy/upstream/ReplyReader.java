package dev.flywheel.proxy.upstream;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.memory.MemoryBudget;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads one reply. Without room for its body, a read is refused, an optional body is given up, and
 * any other write waits, since the write has happened. Owned by the connection's event loop.
 */
final class ReplyReader implements UpstreamConnection.Listener {
  /** How long an optional body may take after its head. */
  private static final long OPTIONAL_MILLIS = 100;

  private static final long RETRY_MILLIS = 20;

  /** Gets at most one call. */
  interface Receiver {
    /** The reply has its room until this returns. */
    void answered(Reply reply);

    void broken(Throwable cause);

    void noRoom(DynamoException refusal);
  }

  private final Request request;
  private final UpstreamConnection connection;
  private final EventLoop loop;
  private final Receiver receiver;

  private ReplyBody body;
  private @Nullable HttpResponse head;
  private @Nullable Future<?> timer;
  private boolean optional;
  private boolean waitsForRoom;
  private boolean waiting;
  private boolean ended;
  private boolean done;

  ReplyReader(Request request, UpstreamConnection connection, EventLoop loop, Receiver receiver) {
    this.request = request;
    this.connection = connection;
    this.loop = loop;
    this.receiver = receiver;
    this.body = new ReplyBody(request, false);
  }

  /** Empty until the head has arrived, or if it has none. */
  String requestId() {
    return head == null ? "" : head.headers().get("x-amzn-RequestId", "");
  }

  /** The upstream's time, if it gave one. */
  @Nullable Instant date() {
    Long millis = head == null ? null : head.headers().getTimeMillis(HttpHeaderNames.DATE);
    return millis == null ? null : Instant.ofEpochMilli(millis);
  }

  /** Whether the write is known to have succeeded, and nothing but an optional body is to come. */
  boolean hasSucceeded() {
    return optional;
  }

  boolean isWaitingForRoom() {
    return waiting;
  }

  /** Ends the request, with its connection if that still carries it, and tells nobody. */
  void cancel() {
    if (connection.serves(this)) {
      connection.abort();
    }
    cancelTimer();
    finish(() -> {});
  }

  @Override
  public void head(HttpResponse head) {
    this.head = head;
    optional = request.isReplyBodyOptional() && head.status().code() == 200;
    waitsForRoom = !optional && !request.operation().effect().onlyReads();
    body = new ReplyBody(request, waitsForRoom);
    body.expect(HttpUtil.getContentLength(head, 0L));
    if (optional) {
      timer = loop.schedule(this::tooSlow, OPTIONAL_MILLIS, MILLISECONDS);
    }
    proceed();
  }

  @Override
  public void content(byte[] part) {
    if (!done) {
      body.add(part);
      proceed();
    }
  }

  @Override
  public void end() {
    ended = true;
    if (optional) {
      cancelTimer();
    }
    proceed();
  }

  @Override
  public void broken(Throwable cause) {
    cancelTimer();
    if (optional) {
      giveUpBody();
    } else {
      finish(() -> receiver.broken(cause));
    }
  }

  private void proceed() {
    if (done || waiting) {
      return;
    }
    if (optional && body.size() > MemoryBudget.FREE_BYTES) {
      giveUpBody();
      return;
    }
    byte[] whole;
    try {
      body.reserve();
      whole = ended ? body.whole() : null;
    } catch (DynamoException refusal) {
      lacksRoom(refusal);
      return;
    }
    if (whole != null) {
      deliver(whole);
    }
  }

  private void deliver(byte[] whole) {
    HttpResponse response = Objects.requireNonNull(head);
    Reply reply = Reply.of(response.status().code(), whole);
    String crc32 = response.headers().get("x-amz-crc32");
    if (crc32 != null && !crc32.equals(Integer.toUnsignedString(reply.crc32()))) {
      broken(new IOException("its reply does not match its CRC32"));
    } else {
      finish(() -> receiver.answered(reply));
    }
  }

  private void lacksRoom(DynamoException refusal) {
    if (optional) {
      giveUpBody();
    } else if (waitsForRoom && refusal.type() == ErrorType.THROTTLING) {
      waitForRoom(true);
      timer = loop.schedule(this::tryAgain, RETRY_MILLIS, MILLISECONDS);
    } else {
      cancel();
      receiver.noRoom(refusal);
    }
  }

  private void tryAgain() {
    waiting = false;
    proceed();
    if (!waiting) {
      waitForRoom(false);
    }
  }

  private void waitForRoom(boolean wait) {
    waiting = wait;
    if (connection.serves(this)) {
      connection.reading(!wait);
    }
  }

  /** The rest is discarded as it arrives, which saves the connection if it arrives in time. */
  private void giveUpBody() {
    finish(() -> receiver.answered(Reply.okWithoutBody()));
  }

  private void tooSlow() {
    connection.abort();
    giveUpBody();
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel(false);
    }
  }

  private void finish(Runnable report) {
    if (!done) {
      done = true;
      try (ReplyBody unused = body) {
        report.run();
      }
    }
  }
}
