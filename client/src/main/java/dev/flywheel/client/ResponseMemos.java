package dev.flywheel.client;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.flywheel.cache.CachingBackend;
import dev.flywheel.cache.memo.MemoStore;
import dev.flywheel.cache.memo.SeenBefore;
import dev.flywheel.client.Entrance.Attempt;
import dev.flywheel.protocol.CacheControl;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Caller;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.proxy.metrics.Exposition;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbRequest;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbResponse;
import software.amazon.awssdk.services.dynamodb.model.GetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.utils.CompletableFutureUtils;

/**
 * Spares a read that keeps hitting the SDK's marshalling and parsing.
 *
 * <p>A memo never answers by itself. Its bytes go to the cache each time, as any request's do, and
 * its response is given only if the cache answers with the bytes that the response was parsed from.
 * So nothing here has to be invalidated.
 */
final class ResponseMemos implements Exposition.Source {
  /** A memo, and its response's headers and metadata. */
  private static final int OVERHEAD = 700;

  /**
   * What the SDK made of a request, and of the reply to it.
   *
   * @param cacheControl from the headers that the client adds to every request
   * @param hasBinaries whether each caller needs a copy of the response
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Memo(
      Operation operation,
      byte[] request,
      CacheControl cacheControl,
      byte[] answer,
      DynamoDbResponse response,
      boolean hasBinaries,
      long madeAt,
      int weight) {
    Request from(Caller caller) {
      return new Request(operation, operation.target(), request, cacheControl, caller);
    }

    /** Mostly the cache answers with the very same array, and nothing has to be compared. */
    boolean renders(@Nullable Reply reply) {
      return reply != null && isLocalHit(reply) && Arrays.equals(answer, reply.body());
    }
  }

  final Tickets tickets = new Tickets();

  private final Entrance entrance;
  private final MemoStore<Memo> memos;
  private final SeenBefore seen;
  private final long lifetimeNanos;
  private final LongAdder reused = new LongAdder();

  /** Memos take at most a quarter of the cache's size, which the cache leaves to them. */
  ResponseMemos(CachingBackend cache, Entrance entrance) {
    long size = cache.admin().settings().maxBytes();
    this.entrance = entrance;
    memos = new MemoStore<>(size / 4, size / 64, Memo::weight);
    seen = new SeenBefore(size / 1024);
    lifetimeNanos = cache.admin().settings().longestTtl().toNanos();
    cache.leaveRoomFor(this::heapBytes);
  }

  /** Whether it is a read that a cache may answer, and asks nothing else of the SDK. */
  static boolean suits(DynamoDbRequest request, @Nullable AwsRequestOverrideConfiguration own) {
    return (request instanceof GetItemRequest
            || request instanceof QueryRequest
            || request instanceof BatchGetItemRequest
            || request instanceof ScanRequest)
        && (own == null
            || (own.headers().isEmpty()
                && own.metricPublishers().isEmpty()
                && own.executionAttributes().getAttributes().isEmpty()));
  }

  /** Answers a read that {@link #suits}, with the SDK's help unless there is a memo that holds. */
  CompletableFuture<DynamoDbResponse> answer(
      DynamoDbRequest request, Function<DynamoDbRequest, CompletableFuture<DynamoDbResponse>> sdk) {
    MemoStore.Key key = MemoStore.Key.of(request);
    Memo memo = memos.find(key);
    if (memo == null) {
      // Most requests never recur.
      return seen.add(key) ? parseAndKeep(request, null, sdk) : sdk.apply(request);
    }
    Attempt attempt = entrance.send(memo::from);
    if (!memo.renders(attempt.reply().getNow(null))) {
      return parseAndKeep(request, attempt, sdk);
    }
    reused.increment();
    return completedFuture(memo.hasBinaries ? SdkValues.unshared(memo.response) : memo.response);
  }

  /** Drops the memos that are older than anything in the cache. One still in use is made again. */
  void sweep() {
    long now = System.nanoTime();
    memos.sweep(memo -> now - memo.madeAt > lifetimeNanos);
  }

  @Override
  public void export(Exposition out) {
    out.gauge("client_responses_bytes", "Heap that kept responses take, within the cache's size.")
        .add((double) heapBytes());
    out.counter("client_responses_reused", "Hits that were given a response without parsing.")
        .add(reused.doubleValue());
  }

  private long heapBytes() {
    return memos.heapBytes() + seen.heapBytes();
  }

  private CompletableFuture<DynamoDbResponse> parseAndKeep(
      DynamoDbRequest given,
      @Nullable Attempt begun,
      Function<DynamoDbRequest, CompletableFuture<DynamoDbResponse>> sdk) {
    DynamoDbRequest request = SdkValues.unshared(given);
    Tickets.Ticket ticket = tickets.issue(begun);
    CompletableFuture<DynamoDbResponse> parsed =
        Calls.andFinally(() -> sdk.apply(ticket.attachTo(request)), failure -> ticket.end());
    return CompletableFutureUtils.forwardExceptionTo(
        parsed.thenApply(response -> keep(request, ticket.last(), response)), parsed);
  }

  /** Gives the response for the caller. */
  @SuppressWarnings("ReferenceEquality") // A copy is made only where there are binaries.
  private DynamoDbResponse keep(
      DynamoDbRequest request, @Nullable Attempt attempt, DynamoDbResponse parsed) {
    Reply reply = attempt == null ? null : attempt.reply().getNow(null);
    if (attempt == null || reply == null || !isLocalHit(reply)) {
      return parsed;
    }
    DynamoDbResponse response = SdkValues.withFixedHead(parsed);
    DynamoDbResponse kept = SdkValues.unshared(response);
    byte[] asked = attempt.request().body();
    byte[] answer = reply.body();
    long weight =
        OVERHEAD
            + SdkValues.heapBytes(request)
            + SdkValues.heapBytes(kept)
            + asked.length
            + answer.length;
    var unused =
        memos.keep(
            MemoStore.Key.of(request),
            new Memo(
                attempt.request().operation(),
                asked,
                attempt.request().cacheControl(),
                answer,
                kept,
                kept != response,
                System.nanoTime(),
                (int) Math.min(weight, Integer.MAX_VALUE / 2)));
    return response;
  }

  /** Any other reply has headers that would not hold for the next caller. */
  private static boolean isLocalHit(Reply reply) {
    return reply.outcome() == CacheOutcome.HIT && reply.detail().isEmpty();
  }
}
