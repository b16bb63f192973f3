package dev.flywheel.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Peers;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.settings.TableSettings;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.Operation.Effect;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.result.Result;
import dev.flywheel.protocol.value.Item;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random writes and reads overlap in a random order, with eviction, expiry, a stream, peers,
 * failures and a lagging index. Whenever no write is under way, every answer must be the store's.
 *
 * <p>{@code -Dflywheel.seeds=2000} runs more, and {@code -Dflywheel.seed=N} one.
 */
@ExtendWith(NoErrorsLogged.class)
class SameAsStoreTest {
  private static final int ROUNDS = 60;

  @RegisterExtension static final Stores STORES = new Stores();

  private Random random;
  private SimulatedBackend backend;
  private RandomCalls calls;
  private final List<CachingBackend> caches = new ArrayList<>();
  private final List<Request> readsSoFar = new ArrayList<>();
  private final List<Request> landingLate = new ArrayList<>();
  private Duration lag;
  private boolean followed;
  private boolean hasImages;
  private boolean writtenOutside;

  /** Until then a lagging index may lack writes that the promise does not cover. */
  private long indexExcusedUntil;

  private int hits;
  private boolean servesStale;
  private int staleAnswers;

  static LongStream seeds() {
    Long only = Long.getLong("flywheel.seed");
    return only != null
        ? LongStream.of(only)
        : LongStream.range(0, Long.getLong("flywheel.seeds", 24));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noAnswerDiffersFromTheStores(long seed) {
    start(seed);
    for (int round = 0; round < ROUNDS; round++) {
      writeAmongReads();
      for (int i = random.nextInt(25); i > 0; i--) {
        readPages(someRead());
      }
      if (servesStale && round % 6 == 5) {
        readDuringAnOutage();
      }
      pass(
          Duration.ofMillis(
              random.nextInt(10) == 0 ? random.nextInt(15_000) : random.nextInt(300)));
    }
    backend.drain();

    assertThat(hits).as("checked answers that came from the cache").isGreaterThan(20);
    assertThat(staleAnswers > 0).as("some stale answers were checked").isEqualTo(servesStale);
    for (CachingBackend cache : caches) {
      cache.admin().flush(null);
      pass(Duration.ofSeconds(1));
      assertThat(cache.admin().stats().bytes.total()).isZero();
    }
  }

  private void start(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    lag = seed % 3 == 0 ? Duration.ZERO : Duration.ofMillis(1 + random.nextInt(9000));
    followed = random.nextBoolean();
    hasImages = random.nextInt(3) > 0;
    backend = new SimulatedBackend(STORES, lag);
    calls = new RandomCalls(STORES.newTableName(), random);
    backend.createTable(calls.definition());
    indexExcusedUntil = backend.nanos;
    Duration ttl = Duration.ofSeconds(random.nextBoolean() ? 20 : 300);
    servesStale = seed % 5 >= 3;
    boolean evicts = random.nextBoolean();
    CacheSettings settings =
        CacheSettings.DEFAULTS
            .withTables(
                new TableSettings(random.nextInt(8) == 0 ? Duration.ZERO : ttl, ttl, true)
                    .withStaleIfError(Duration.ofHours(servesStale ? 1 : 0)),
                Map.of())
            .withMaxBytes(evicts ? 60_000 : 1 << 20);
    caches.add(backend.cache(settings));
    if (seed % 4 == 3) {
      caches.add(backend.cache(settings));
      link(caches.get(0), caches.get(1));
      link(caches.get(1), caches.get(0));
    }
  }

  /** Ends when the writes have, which may leave fills under way. */
  private void writeAmongReads() {
    List<CompletableFuture<Reply>> writes = new ArrayList<>();
    backend.faults = this::fault;
    for (int i = random.nextInt(8); i > 0; i--) {
      switch (random.nextInt(8)) {
        case 0, 1, 2 -> writes.add(cache().handle(calls.write()));
        case 3 -> writeOutside();
        default -> {
          var unused = cache().handle(someRead());
        }
      }
      for (int steps = random.nextInt(4); steps > 0; steps--) {
        backend.step(random::nextInt);
      }
      report(random.nextInt(2));
    }
    while (!writes.stream().allMatch(CompletableFuture::isDone)) {
      backend.step(random::nextInt);
    }
    backend.faults = request -> null;
    if (caches.size() > 1 && !writes.isEmpty()) {
      excuseIndex();
    }
    if (!landingLate.isEmpty()) {
      landLate();
    }
    // The records of our own writes may come late.
    report(writtenOutside || random.nextBoolean() ? Integer.MAX_VALUE : 0);
    writtenOutside = false;
  }

  private Reply fault(Request request) {
    int chance = random.nextInt(60);
    // A stale answer may lack a write that failed and then landed, so those are kept apart.
    if (chance == 0 && !servesStale && request.footprint().effect() == Effect.WRITES_ITEMS) {
      landingLate.add(request);
    }
    return chance > 1
        ? null
        : Reply.error(
            chance == 0 ? ErrorType.INTERNAL_SERVER_ERROR : ErrorType.THROTTLING, "simulated");
  }

  /** Reads come between a write's failure and its landing. What they stored may last a second. */
  private void landLate() {
    for (int i = 0; i < 10; i++) {
      var unused = cache().handle(someRead());
      backend.drain();
    }
    pass(Duration.ofSeconds(random.nextInt(20)));
    landingLate.forEach(backend::commit);
    landingLate.clear();
    excuseIndex();
    pass(Duration.ofMillis(1001));
  }

  /** Nothing changes during it, so even a stale answer must be the store's. */
  private void readDuringAnOutage() {
    backend.drain();
    backend.faults = request -> Reply.error(ErrorType.INTERNAL_SERVER_ERROR, "simulated");
    pass(Duration.ofSeconds(random.nextInt(400)));
    for (int i = 0; i < 30; i++) {
      if (random.nextInt(8) == 0) {
        assertThat(await(cache().handle(calls.write())).isOk()).isFalse();
      }
      readPages(someRead());
    }
    backend.drain();
    backend.faults = request -> null;
    pass(Duration.ofSeconds(random.nextBoolean() ? 0 : 80));
  }

  private void writeOutside() {
    if (followed) {
      backend.commit(calls.write());
      writtenOutside = true;
      excuseIndex();
    }
  }

  private void report(int count) {
    for (int i = 0; i < count && !backend.records.isEmpty(); i++) {
      SimulatedBackend.Written change = backend.records.remove();
      if (followed) {
        ItemChange.Image after =
            hasImages || change.after() == null
                ? ItemChange.Image.of(change.after())
                : ItemChange.Image.UNKNOWN;
        caches.get(0).changes().itemChanged(new ItemChange(change.table(), change.key(), after));
      }
    }
  }

  private void excuseIndex() {
    indexExcusedUntil = backend.nanos + lag.plusSeconds(1).toNanos() + 1;
  }

  /** Checks a read, and often the pages after it. */
  private void readPages(Request first) {
    for (Request read = first; read != null; ) {
      String index = read.json().path("IndexName").asText(null);
      RandomCalls.Source source =
          RandomCalls.SOURCES.stream()
              .filter(one -> Objects.equals(one.index(), index))
              .findFirst()
              .orElseThrow();
      boolean excused = source.isGlobal() && !lag.isZero() && backend.nanos - indexExcusedUntil < 0;
      Reply answer = await(cache().handle(read));
      // A read may share a fill that was throttled.
      if (!excused && !answer.isTransient() && answer.json().path("UnprocessedKeys").isEmpty()) {
        assertSame(read, source, answer);
        staleAnswers += answer.outcome() == CacheOutcome.STALE ? 1 : 0;
        hits += answer.outcome() == CacheOutcome.HIT ? 1 : 0;
      }
      JsonNode next = answer.json().get("LastEvaluatedKey");
      read = next == null || random.nextInt(4) == 0 ? null : read.with("ExclusiveStartKey", next);
    }
  }

  private void assertSame(Request read, RandomCalls.Source source, Reply answer) {
    Reply truth = backend.truth(read);
    boolean uncached = answer.outcome() == CacheOutcome.BYPASS && answer.isOk();
    if (uncached && !lag.isZero()) {
      return; // Items are not cached where their lifetime is zero.
    }
    assertThat(comparable(answer, source))
        .as(() -> answer.outcome() + " " + read.json())
        .isEqualTo(comparable(truth, source));
  }

  /** The reply, but for the orders that DynamoDB leaves open: in a batch, and among tied rows. */
  private static List<Object> comparable(Reply reply, RandomCalls.Source source) {
    if (!reply.isOk()) {
      return List.of(reply.json());
    }
    Result result = reply.result();
    List<Item> items =
        Stream.of(
                Stream.ofNullable(result.item()),
                result.items().stream(),
                result.responses().values().stream().flatMap(List::stream))
            .flatMap(all -> all)
            .map(ItemBytes::decode)
            .toList();
    List<Object> sortKeys = new ArrayList<>();
    result.items().forEach(row -> sortKeys.add(row.decode(source.sort()::contains)));
    return List.of(
        result.fields(),
        sortKeys,
        items.stream().collect(Collectors.groupingBy(item -> item, Collectors.counting())));
  }

  private Request someRead() {
    if (readsSoFar.size() < 30 || random.nextInt(3) == 0) {
      readsSoFar.add(calls.read());
    }
    return readsSoFar.get(readsSoFar.size() - 1 - random.nextInt(Math.min(30, readsSoFar.size())));
  }

  private Reply await(CompletableFuture<Reply> reply) {
    while (!reply.isDone()) {
      assertThat(backend.step(random::nextInt)).as("something to wait for").isTrue();
      report(random.nextInt(2)); // Old news must not hide a later write from this read.
    }
    return reply.join();
  }

  private void pass(Duration time) {
    backend.pass(time);
    caches.forEach(CachingBackend::maintain);
  }

  private CachingBackend cache() {
    return caches.get(random.nextInt(caches.size()));
  }

  private static void link(CachingBackend from, CachingBackend to) {
    from.member()
        .join(
            new Peers() {
              @Override
              public CompletableFuture<?> writing(long table) {
                return completedFuture(null);
              }

              @Override
              public void publish(Notice notice) {
                to.member().receive(notice);
              }
            });
  }
}
