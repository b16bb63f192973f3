package dev.flywheel.store.job;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Posts to an address that the operator named. It follows no redirect, and uses no proxy. */
public final class Post {
  /** As much as Lambda lets a function return. */
  private static final int MAX_REPLY_BYTES = 6 << 20;

  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .connectTimeout(Duration.ofSeconds(5))
          .build();

  /**
   * Throws {@link IOException}, with a message for the log, unless the whole reply comes in time.
   */
  public HttpResponse<byte[]> send(HttpRequest.Builder request, byte[] body, Duration timeout)
      throws IOException {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    CompletableFuture<HttpResponse<byte[]>> answer =
        client.sendAsync(
            request.POST(HttpRequest.BodyPublishers.ofByteArray(body)).build(),
            head ->
                HttpResponse.BodySubscribers.mapping(
                    HttpResponse.BodySubscribers.ofByteArrayConsumer(
                        part ->
                            part.filter(bytes -> reply.size() <= MAX_REPLY_BYTES)
                                .ifPresent(reply::writeBytes)),
                    done -> reply.toByteArray()));
    try {
      HttpResponse<byte[]> response = answer.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
      if (response.body().length > MAX_REPLY_BYTES) {
        throw new IOException("the reply is longer than 6 MB");
      }
      return response;
    } catch (ExecutionException failure) {
      Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
      throw new IOException(
          cause instanceof ConnectException ? "nothing answers at its address" : cause.toString(),
          failure);
    } catch (TimeoutException late) {
      throw new IOException("no reply came within " + timeout.toMillis() + " ms", late);
    } catch (InterruptedException closing) {
      throw new CancellationException();
    } finally {
      answer.cancel(true);
    }
  }
}
