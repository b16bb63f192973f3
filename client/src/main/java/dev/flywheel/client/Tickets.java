package dev.flywheel.client;

import dev.flywheel.client.Entrance.Attempt;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbRequest;

/**
 * Links a call that goes into the SDK with the attempts that come out of it, on whatever thread. A
 * header carries the ticket's number, and goes no further than the {@link Transport}.
 */
final class Tickets {
  private static final String HEADER = "X-Flywheel-Ticket";

  private final AtomicLong numbers = new AtomicLong();
  private final Map<String, Ticket> open = new ConcurrentHashMap<>();

  /**
   * @param begun what the call has already asked the cache, which serves as its first attempt
   */
  Ticket issue(@Nullable Attempt begun) {
    Ticket ticket = new Ticket(begun);
    open.put(ticket.number, ticket);
    return ticket;
  }

  /** The attempt for this request: one that its call has begun, or else a new one. */
  Attempt attemptFor(SdkHttpRequest http, Supplier<Attempt> send) {
    Ticket ticket = http.firstMatchingHeader(HEADER).map(open::get).orElse(null);
    if (ticket == null) {
      return send.get();
    }
    Attempt begun = ticket.begun.getAndSet(null);
    Attempt attempt = begun != null ? begun : send.get();
    ticket.last = attempt;
    return attempt;
  }

  /** One call's. */
  final class Ticket {
    private final String number = Long.toString(numbers.incrementAndGet());
    private final AtomicReference<@Nullable Attempt> begun;
    private volatile @Nullable Attempt last;

    private Ticket(@Nullable Attempt begun) {
      this.begun = new AtomicReference<>(begun);
    }

    DynamoDbRequest attachTo(DynamoDbRequest request) {
      return SdkValues.overridden(request, own -> own.putHeader(HEADER, number));
    }

    /** Once the call has succeeded, the attempt whose reply it was given. */
    @Nullable Attempt last() {
      return last;
    }

    void end() {
      open.remove(number);
    }
  }
}
