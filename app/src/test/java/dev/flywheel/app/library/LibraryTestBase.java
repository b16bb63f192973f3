package dev.flywheel.app.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flywheel.client.FlywheelClient;
import dev.flywheel.client.FlywheelClientBuilder;
import dev.flywheel.proxy.harness.Api;
import dev.flywheel.proxy.mock.Fault;
import dev.flywheel.proxy.mock.MockDynamoDb;
import dev.flywheel.store.Store;
import dev.flywheel.store.StoreSettings;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.GetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;

/** A mock of DynamoDB, with a new table for each test. */
abstract class LibraryTestBase {
  static final AwsCredentialsProvider DUMMY = () -> AwsBasicCredentials.create("dummy", "dummy");

  static final AwsRequestOverrideConfiguration AS_GUEST =
      AwsRequestOverrideConfiguration.builder()
          .credentialsProvider(() -> AwsBasicCredentials.create("guest", "guest"))
          .build();
  private static final AtomicInteger TABLES = new AtomicInteger();

  static Store store;
  static MockDynamoDb aws;

  final MeterRegistry meters = new SimpleMeterRegistry();
  final String table = "table" + TABLES.incrementAndGet();

  @BeforeAll
  static void startMock(@TempDir Path folder) throws IOException {
    store = Store.open(StoreSettings.in(folder));
    aws = new MockDynamoDb(store, 1);
  }

  @AfterAll
  static void stopMock() {
    aws.close();
    store.close();
  }

  @BeforeEach
  void createTable() {
    aws.script(request -> Fault.NONE);
    direct().createTable(table, false);
    aws.usage().reset();
  }

  static Api direct() {
    return new Api(aws.uri());
  }

  /** Without the audit, whose reads would be counted among the upstream's. */
  FlywheelClientBuilder builder(String... options) {
    return FlywheelClient.builder()
        .options("--upstream", aws.uri().toString(), "--audit-budget", "0")
        .options(options)
        .credentialsProvider(DUMMY)
        .meterRegistry(meters);
  }

  GetItemRequest get(String pk) {
    return GetItemRequest.builder().tableName(table).key(Map.of("pk", s(pk))).build();
  }

  PutItemRequest put(String pk, AttributeValue v) {
    return PutItemRequest.builder()
        .tableName(table)
        .item(Map.of("pk", s(pk), "g", s("all"), "v", v))
        .build();
  }

  QueryRequest queryAll() {
    return QueryRequest.builder()
        .tableName(table)
        .indexName("byG")
        .keyConditionExpression("g = :g")
        .expressionAttributeValues(Map.of(":g", s("all")))
        .build();
  }

  double gauge(String name) {
    return meters.find(name).gauges().stream().mapToDouble(Gauge::value).sum();
  }

  double count(String name, String... tags) {
    return meters.find(name).tags(tags).functionCounters().stream()
        .mapToDouble(FunctionCounter::count)
        .sum();
  }

  /** Repeats a read until it gets one response object twice in a row. */
  static SdkResponse repeated(Supplier<? extends SdkResponse> read) {
    AtomicReference<SdkResponse> response = new AtomicReference<>();
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .untilAsserted(
            () -> {
              response.set(read.get());
              assertThat(read.get()).isSameAs(response.get());
            });
    return response.get();
  }

  static AttributeValue s(String text) {
    return AttributeValue.fromS(text);
  }

  static String cacheStatus(SdkResponse response) {
    return response.sdkHttpResponse().firstMatchingHeader("Cache-Status").orElse("");
  }
}
