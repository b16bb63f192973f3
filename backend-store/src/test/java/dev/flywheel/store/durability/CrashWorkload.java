package dev.flywheel.store.durability;

import static dev.flywheel.protocol.Operation.TRANSACT_WRITE_ITEMS;
import static dev.flywheel.protocol.Operation.UPDATE_TABLE;
import static dev.flywheel.store.TestStore.definitions;
import static dev.flywheel.store.TestStore.index;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.key;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.TestStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/**
 * The process that {@link CrashTest} kills. It prints what the store has told it: {@code holds KEY
 * N} once an item's number is known to be at least N, from a write's reply or from a read.
 */
public final class CrashWorkload {
  static final String READY = "ready";
  static final int ACCOUNTS = 10;
  private static final int KEYS = 100;
  private static final int WRITERS = 3;

  private final TestStore db;
  private final long firstNumber;

  private CrashWorkload(TestStore db, int round) {
    this.db = db;
    this.firstNumber = round * 1_000_000L;
  }

  public static void main(String[] args) throws IOException {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          say("failed " + failure);
          Runtime.getRuntime().halt(1);
        });
    TestStore db = new TestStore(StoreSettings.in(Path.of(args[0])).withSplitSize(4000));
    CrashWorkload workload = new CrashWorkload(db, Integer.parseInt(args[1]));
    for (int i = 0; i < WRITERS; i++) {
      int writer = i;
      workload.repeat(
          (random, n) -> workload.put("k" + writer + "-" + random.nextInt(KEYS), n, random));
      workload.repeat((random, n) -> workload.transfer("receipt" + writer + "-" + n, random));
    }
    workload.repeat((random, n) -> workload.read("k0-" + random.nextInt(KEYS)));
    workload.repeat((random, n) -> workload.rebuildIndex());
    // However slow the machine, no round ends before a split, which the transfer makes durable.
    while (db.store().partitions().size() <= 2) {
      LockSupport.parkNanos(5_000_000);
    }
    workload.transfer("receipt-first-" + workload.firstNumber, new Random());
    say(READY);
  }

  private void repeat(BiConsumer<Random, Long> step) {
    new Thread(
            () -> {
              Random random = new Random();
              for (long n = firstNumber; n < firstNumber + 100_000; n++) {
                step.accept(random, n);
              }
            })
        .start();
  }

  private void put(String key, long n, Random random) {
    String indexed = random.nextInt(5) == 0 ? "" : ", g:{N:'" + random.nextInt(9) + "'}";
    db.put("items", key, 0, "n:{N:'" + n + "'}, pad:{S:'" + "x".repeat(200) + "'}" + indexed);
    say("holds " + key + " " + n);
  }

  private void read(String key) {
    JsonNode item = db.get("items", key, 0);
    if (!item.isMissingNode()) {
      say("holds " + key + " " + item.at("/n/N").asText());
    }
  }

  private void transfer(String receipt, Random random) {
    int from = random.nextInt(ACCOUNTS);
    int to = (from + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
    int amount = 1 + random.nextInt(100);
    String record =
        item(receipt, 0, "n:{N:'%d'}, payer:{N:'%d'}, payee:{N:'%d'}".formatted(amount, from, to));
    db.ok(
        TRANSACT_WRITE_ITEMS,
        "{ClientRequestToken:'"
            + receipt
            + "', TransactItems:["
            + add(from, -amount)
            + ","
            + add(to, amount)
            + ", {Put:{TableName:'items', Item:"
            + record
            + "}}]}");
    say("holds " + receipt + " " + amount);
  }

  /** Keeps an index being dropped and backfilled, and the clock going so that partitions split. */
  private void rebuildIndex() {
    db.advance(Duration.ofMillis(100));
    JsonNode status = db.describe("items").at("/GlobalSecondaryIndexes/1/IndexStatus");
    if (status.isMissingNode()) {
      db.ok(
          UPDATE_TABLE,
          "{TableName:'items', AttributeDefinitions:"
              + definitions("g:N")
              + ", GlobalSecondaryIndexUpdates:[{Create:"
              + index("late", key("g"), "ALL")
              + "}]}");
    } else if (status.asText().equals("ACTIVE")) {
      db.ok(
          UPDATE_TABLE,
          "{TableName:'items', GlobalSecondaryIndexUpdates:[{Delete:{IndexName:'late'}}]}");
    } else {
      LockSupport.parkNanos(5_000_000);
    }
  }

  private static String add(int account, int amount) {
    return "{Update:{TableName:'accounts', Key:"
        + item("a" + account, 0, "")
        + ", UpdateExpression:'ADD n :n', ExpressionAttributeValues:{':n':{N:'"
        + amount
        + "'}}}}";
  }

  /** One write to a pipe, which a kill cannot tear. */
  private static void say(String line) {
    System.out.writeBytes((line + "\n").getBytes(UTF_8));
    System.out.flush();
  }
}
