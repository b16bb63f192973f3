package dev.flywheel.store.write;

import static dev.flywheel.protocol.Operation.CREATE_TABLE;
import static dev.flywheel.protocol.Operation.GET_ITEM;
import static dev.flywheel.protocol.Operation.PUT_ITEM;
import static dev.flywheel.store.TestStore.definitions;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static dev.flywheel.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.value.AttributeValue.S;
import dev.flywheel.store.Store;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.disk.RowKey;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionLockTest {
  @Test
  void aStalledWriteHoldsUpNeitherAnotherPartitionNorAnyRead(@TempDir Path folder)
      throws IOException {
    AtomicBoolean stallNext = new AtomicBoolean();
    CompletableFuture<Boolean> stalled = new CompletableFuture<>();
    Semaphore release = new Semaphore(0);
    // A write first reads the clock when it holds its partition's lock.
    InstantSource clock =
        () -> {
          if (Thread.currentThread().getName().equals("flywheel-store-worker")
              && stallNext.getAndSet(false)) {
            stalled.complete(true);
            release.acquireUninterruptibly();
          }
          return Instant.now();
        };
    try (Store store =
        Store.open(StoreSettings.in(folder).withEnforceCapacity(true).withClock(clock))) {
      String definition =
          "BillingMode:'PAY_PER_REQUEST', KeySchema:"
              + key("p", "s")
              + ", AttributeDefinitions:"
              + definitions("p:S", "s:N");
      assertThat(send(store, CREATE_TABLE, definition).join().isOk()).isTrue();
      String elsewhere =
          IntStream.range(0, 100)
              .mapToObj(i -> "k" + i)
              .filter(p -> quarterOf(p) != quarterOf("a"))
              .findFirst()
              .orElseThrow();
      stallNext.set(true);
      CompletableFuture<Reply> first = send(store, PUT_ITEM, "Item:" + item("a", 1, ""));
      try {
        stalled.orTimeout(30, TimeUnit.SECONDS).join();
        CompletableFuture<Reply> neighbour = send(store, PUT_ITEM, "Item:" + item("a", 2, ""));
        assertThat(send(store, PUT_ITEM, "Item:" + item(elsewhere, 1, "")).join().isOk()).isTrue();
        assertThat(send(store, GET_ITEM, "Key:" + item("a", 1, "")).join().json())
            .isEqualTo(json("{}"));
        assertThat(neighbour).isNotDone();
      } finally {
        release.release();
      }
      assertThat(first.join().isOk()).isTrue();
    }
  }

  private static CompletableFuture<Reply> send(Store store, Operation operation, String fields) {
    return store
        .handle(Request.of(operation, json("{TableName:'items', " + fields + "}")))
        .orTimeout(30, TimeUnit.SECONDS);
  }

  /** Which of a new on-demand table's four partitions holds a key. */
  private static int quarterOf(String partitionKey) {
    return RowKey.hashOf(List.of(new S(partitionKey))) >>> 30;
  }
}
