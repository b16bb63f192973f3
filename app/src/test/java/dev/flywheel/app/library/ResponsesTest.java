package dev.flywheel.app.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.flywheel.client.FlywheelClient;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Request;
import dev.flywheel.proxy.harness.Api;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpFullResponse;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.GetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.GetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.KeysAndAttributes;

/** A repeated read gets the response that it got before, and only while that is right. */
class ResponsesTest extends LibraryTestBase {
  @Test
  void eachKindOfReadKeepsItsResponseUntilAWrite() {
    try (FlywheelClient client = builder("--cache-scans").build()) {
      KeysAndAttributes keys = KeysAndAttributes.builder().keys(List.of(get("a").key())).build();
      List<Supplier<SdkResponse>> reads =
          List.of(
              () -> client.getItem(get("a")),
              () ->
                  client
                      .async()
                      .getItem(get("a").copy(get -> get.projectionExpression("v")))
                      .join(),
              () -> client.batchGetItem(batch -> batch.requestItems(Map.of(table, keys))),
              () -> client.query(queryAll()),
              () -> client.scan(scan -> scan.tableName(table)));
      for (String value : List.of("first", "second")) {
        client.putItem(put("a", s(value)));
        for (Supplier<SdkResponse> read : reads) {
          assertThat(read.get()).asString().contains(value);
          SdkResponse kept = repeated(read);
          assertThat(kept).asString().contains(value);
          assertThat(cacheStatus(kept)).isEqualTo("flywheel; hit");
        }
      }
    }
  }

  @Test
  void aResponseExpiresWithItsEntry() {
    try (FlywheelClient client = builder().table(table, "--item-ttl=1s").build()) {
      client.putItem(put("a", s("first")));
      repeated(() -> client.getItem(get("a")));
      direct().put(table, "a", "outside");

      await().until(() -> client.getItem(get("a")).item().get("v").equals(s("outside")));
    }
  }

  @Test
  void aReadWhoseResponseNoLongerHoldsIsSentOnce() {
    try (FlywheelClient client = builder().build()) {
      client.putItem(put("a", s("first")));
      kept(client, get("a"));
      client.executeStatement(
          it -> it.statement("UPDATE " + table + " SET v = 'second' WHERE pk = 'a'"));

      GetItemResponse response = client.getItem(get("a"));

      assertThat(response.item()).containsEntry("v", s("second"));
      assertThat(cacheStatus(response)).isEqualTo("flywheel; fwd=miss");
      await().until(() -> count("flywheel.requests", "operation", "GetItem") == 4);
      assertThat(aws.usage().calls(Operation.GET_ITEM)).isEqualTo(1);
    }
  }

  @Test
  void aReadThatAsksForMoreGetsIt() {
    try (FlywheelClient client = builder().build()) {
      client.putItem(put("a", s("first")));
      kept(client, get("a"));
      GetItemRequest strong = get("a").copy(get -> get.consistentRead(true));
      GetItemRequest fresh =
          get("a")
              .copy(
                  get ->
                      get.overrideConfiguration(own -> own.putHeader("Cache-Control", "no-cache")));
      for (int i = 0; i < 3; i++) {
        direct().put(table, "a", "outside " + i);
        assertThat(client.getItem(strong).item()).containsEntry("v", s("outside " + i));
        assertThat(client.getItem(fresh).item()).containsEntry("v", s("outside " + i));
      }
    }
  }

  @Test
  void theClientsOwnCacheControlHoldsForAKeptResponse() {
    try (FlywheelClient client =
        builder()
            .overrideConfiguration(sdk -> sdk.putHeader("Cache-Control", "max-age=1"))
            .build()) {
      client.putItem(put("a", s("first")));
      repeated(() -> client.getItem(get("a")));
      direct().put(table, "a", "outside");

      await().until(() -> client.getItem(get("a")).item().get("v").equals(s("outside")));
    }
  }

  @Test
  void noCallerCanChangeAResponse() {
    AttributeValue nested =
        AttributeValue.fromM(
            Map.of("l", AttributeValue.fromL(List.of(AttributeValue.fromSs(List.of("x"))))));
    try (FlywheelClient client = builder().build()) {
      client.putItem(put("a", nested));
      GetItemResponse response = kept(client, get("a"));
      Map<String, AttributeValue> map = response.item().get("v").m();
      List<Runnable> changes =
          List.of(
              response.item()::clear,
              map::clear,
              map.get("l").l()::clear,
              map.get("l").l().get(0).ss()::clear,
              response.sdkHttpResponse().headers()::clear,
              response.sdkHttpResponse().headers().get("Cache-Status")::clear);

      changes.forEach(
          change ->
              assertThatThrownBy(change::run).isInstanceOf(UnsupportedOperationException.class));
      assertThat(((SdkHttpFullResponse) response.sdkHttpResponse()).content()).isEmpty();
    }
  }

  @Test
  void eachCallerHasItsOwnBinaries() {
    SdkBytes bytes = SdkBytes.fromUtf8String("data");
    AttributeValue value =
        AttributeValue.fromL(
            List.of(s("text"), AttributeValue.fromB(bytes), AttributeValue.fromBs(List.of(bytes))));
    try (FlywheelClient client = builder().build()) {
      client.putItem(put("a", value));
      for (int i = 0; i < 5; i++) {
        GetItemResponse response = client.getItem(get("a"));
        AttributeValue read = response.item().get("v");
        assertThat(read).isEqualTo(value);
        assertThat(cacheStatus(response)).isEqualTo("flywheel; hit");
        read.l().get(1).b().asByteArrayUnsafe()[0] = 0;
        read.l().get(2).bs().get(0).asByteArrayUnsafe()[0] = 0;
      }
      await().until(() -> count("flywheel.client.responses.reused") == 3);
    }
  }

  /** The two keys have the same hash. */
  @Test
  void aCallerMayReuseTheArrayOfAKey() {
    String binary = table + "-binary";
    direct()
        .ok(
            "CreateTable",
            Api.tableDefinition(binary, false)
                .replace("'pk','AttributeType':'S'", "'pk','AttributeType':'B'"));
    byte[] buffer = {0, 31};
    Map<String, AttributeValue> key =
        Map.of("pk", AttributeValue.fromB(SdkBytes.fromByteArrayUnsafe(buffer)));
    GetItemRequest get = GetItemRequest.builder().tableName(binary).key(key).build();
    try (FlywheelClient client = builder().build()) {
      client.putItem(put -> put.tableName(binary).item(key));
      for (int i = 0; i < 3; i++) {
        assertThat(client.getItem(get).hasItem()).isTrue();
      }
      buffer[0] = 1;
      buffer[1] = 0;

      assertThat(client.getItem(get).hasItem()).isFalse();
    }
  }

  @Test
  void anInterceptorSeesEveryCall() {
    AtomicReference<String> tenant = new AtomicReference<>();
    ExecutionInterceptor choosesTheKey =
        new ExecutionInterceptor() {
          @Override
          public SdkRequest modifyRequest(Context.ModifyRequest call, ExecutionAttributes unused) {
            return call.request() instanceof GetItemRequest read
                ? read.copy(it -> it.key(get(tenant.get()).key()))
                : call.request();
          }
        };
    try (FlywheelClient client =
        builder()
            .overrideConfiguration(sdk -> sdk.addExecutionInterceptor(choosesTheKey))
            .build()) {
      for (String each : List.of("one", "other")) {
        client.putItem(put(each, s(each)));
        tenant.set(each);
        for (int i = 0; i < 3; i++) {
          assertThat(client.getItem(get("mine")).item()).containsEntry("v", s(each));
        }
      }
      assertThat(aws.usage().calls(Operation.GET_ITEM)).isZero();
    }
  }

  @Test
  void responsesCountTowardsTheCachesSize() {
    int size = 2 << 20;
    try (FlywheelClient client = builder("--cache-size=2MB").build()) {
      for (int i = 0; i < 180; i++) {
        String item = Api.putting(table, "key" + i, "x".repeat(14_000));
        store.handle(Request.of(Operation.PUT_ITEM, Api.json(item))).join();
        client.getItem(get("key" + i));
        client.getItem(get("key" + i));
      }
      await().until(() -> count("flywheel.requests", "operation", "GetItem") == 360);

      await()
          .untilAsserted(
              () -> {
                double responses = gauge("flywheel.client.responses.bytes");
                assertThat(responses).isBetween(size * 0.2, size * 0.26);
                assertThat(responses + gauge("flywheel.cache.size.bytes"))
                    .isBetween(size * 0.7, size * 1.0);
              });
    }
  }

  private static GetItemResponse kept(FlywheelClient client, GetItemRequest get) {
    client.getItem(get);
    GetItemResponse response = client.getItem(get);
    assertThat(client.getItem(get)).isSameAs(response);
    return response;
  }
}
