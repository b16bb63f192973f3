package dev.flywheel.app.library;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.flywheel.app.Flywheel;
import dev.flywheel.client.FlywheelClient;
import dev.flywheel.client.FlywheelClientBuilder;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.proxy.harness.Api;
import dev.flywheel.proxy.mock.Fault;
import dev.flywheel.proxy.mock.ScriptedServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.endpoints.Endpoint;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.dynamodb.endpoints.DynamoDbEndpointProvider;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbException;
import software.amazon.awssdk.services.dynamodb.model.GetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;

/** Whose credentials a request is sent with, and where it goes. */
class IdentityTest extends LibraryTestBase {

  private static final class ApplicationsKey implements AwsCredentialsProvider, AutoCloseable {
    final AtomicBoolean closed = new AtomicBoolean();

    @Override
    public AwsCredentials resolveCredentials() {
      return AwsBasicCredentials.create("shop", "secret");
    }

    @Override
    public void close() {
      closed.set(true);
    }
  }

  @Test
  void aRequestWithOtherCredentialsGetsNoHit() {
    ApplicationsKey key = new ApplicationsKey();
    try (Flywheel keyed = Flywheel.start("--upstream=" + aws.uri(), "--access-key=shop:secret");
        FlywheelClient client =
            FlywheelClient.builder()
                .options("--upstream=" + keyed.endpoint())
                .credentialsProvider(key)
                .build()) {
      client.putItem(put("a", s("private")));
      assertThat(cacheStatus(client.getItem(get("a")))).isEqualTo("flywheel; hit");

      GetItemRequest guests = get("a").copy(get -> get.overrideConfiguration(AS_GUEST));
      assertThatThrownBy(() -> client.getItem(guests))
          .isInstanceOfSatisfying(
              DynamoDbException.class,
              refused ->
                  assertThat(refused.awsErrorDetails().errorCode())
                      .isEqualTo("UnrecognizedClientException"));
    }
    assertThat(key.closed).isFalse();
  }

  @Test
  void aRequestWithAnotherEndpointGoesThereSigned() {
    List<String> signatures = new CopyOnWriteArrayList<>();
    try (ScriptedServer other =
            new ScriptedServer(
                (http, request) -> {
                  signatures.add(http.getHeader("Authorization"));
                  ScriptedServer.answer(http, Reply.ok(Api.json("{'Item':{'v':{'S':'there'}}}")));
                });
        FlywheelClient client = builder().build()) {
      client.putItem(put("a", s("here")));
      DynamoDbEndpointProvider there =
          asked -> completedFuture(Endpoint.builder().url(other.uri()).build());
      GetItemRequest byProvider =
          get("a").copy(get -> get.overrideConfiguration(own -> own.endpointProvider(there)));
      GetItemRequest byPlugin =
          get("a")
              .copy(
                  get ->
                      get.overrideConfiguration(
                          own -> own.addPlugin(sdk -> sdk.endpointOverride(other.uri()))));

      for (int i = 0; i < 2; i++) {
        assertThat(client.getItem(byProvider).item()).containsEntry("v", s("there"));
        assertThat(client.async().getItem(byPlugin).join().item()).containsEntry("v", s("there"));
        assertThat(client.getItem(get("a")).item()).containsEntry("v", s("here"));
      }
      assertThat(signatures).hasSize(4).allMatch(header -> header.contains("Credential=dummy/"));
    }
  }

  @ParameterizedTest
  @CsvSource({"false, STALLED_BEFORE", "true, STALLED_BEFORE", "true, STALLED_AFTER"})
  void aWriteWithOtherCredentialsThatTimesOutLeavesNothingStale(boolean async, Fault fault) {
    try (FlywheelClient client = builder("--unsettled-ttl=50ms").build()) {
      // Its time is short, so the SDK's client must be there already.
      call(client, async, put("a", s("old")).copy(put -> put.overrideConfiguration(AS_GUEST)));
      var unused = repeated(() -> client.getItem(get("a")));
      aws.stall(Duration.ofSeconds(2))
          .script(request -> request.operation() == Operation.PUT_ITEM ? fault : Fault.NONE);
      var hasty = AS_GUEST.toBuilder().apiCallTimeout(Duration.ofSeconds(1)).build();
      PutItemRequest write = put("a", s("new")).copy(put -> put.overrideConfiguration(hasty));

      Throwable failure = catchThrowable(() -> call(client, async, write));

      assertThat(async ? failure.getCause() : failure).isInstanceOf(ApiCallTimeoutException.class);
      await().until(() -> client.getItem(get("a")).item().get("v").equals(s("new")));
    }
  }

  @Test
  void aWriteThatMayLandLaterMakesItsItemUncertainThoughItsRetrySucceeds() {
    try (FlywheelClient client = builder("--unsettled-ttl=50ms").build()) {
      client.putItem(put("a", s("old")));
      AtomicBoolean first = new AtomicBoolean(true);
      aws.stall(Duration.ofSeconds(1))
          .script(
              request ->
                  request.operation() == Operation.PUT_ITEM && first.getAndSet(false)
                      ? Fault.LANDED_LATE
                      : Fault.NONE);

      client.putItem(put("a", s("late")).copy(put -> put.overrideConfiguration(AS_GUEST)));
      client.putItem(put("a", s("own")));
      await().until(() -> direct().value(table, "a").equals("late"));

      await().until(() -> client.getItem(get("a")).item().get("v").equals(s("late")));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void credentialsAndEndpointsThatAnInterceptorGivesAreUsed(boolean async) {
    List<String> signatures = new CopyOnWriteArrayList<>();
    try (ScriptedServer other =
        new ScriptedServer(
            (http, request) -> {
              if (request.operation() == Operation.PUT_ITEM) {
                signatures.add(http.getHeader("Authorization"));
              }
              ScriptedServer.answer(http, Reply.ok(Api.json("{}")));
            })) {
      ExecutionInterceptor asGuest =
          new ExecutionInterceptor() {
            @Override
            public SdkRequest modifyRequest(Context.ModifyRequest call, ExecutionAttributes all) {
              return ((PutItemRequest) call.request())
                  .copy(put -> put.overrideConfiguration(AS_GUEST));
            }
          };
      ExecutionInterceptor elsewhere =
          new ExecutionInterceptor() {
            @Override
            public SdkHttpRequest modifyHttpRequest(
                Context.ModifyHttpRequest call, ExecutionAttributes all) {
              return call.httpRequest().copy(http -> http.port(other.uri().getPort()));
            }
          };
      try (FlywheelClient guests =
              FlywheelClient.builder()
                  .options("--upstream=" + other.uri())
                  .credentialsProvider(DUMMY)
                  .overrideConfiguration(sdk -> sdk.addExecutionInterceptor(asGuest))
                  .build();
          FlywheelClient redirected =
              builder()
                  .overrideConfiguration(sdk -> sdk.addExecutionInterceptor(elsewhere))
                  .build()) {
        call(guests, async, put("a", s("1")));
        call(redirected, async, put("a", s("2")));
      }

      assertThat(signatures)
          .satisfiesExactly(
              first -> assertThat(first).contains("Credential=guest/"),
              second -> assertThat(second).contains("Credential=dummy/"));
      assertThat(aws.usage().calls(Operation.PUT_ITEM)).isZero();
    }
  }

  @Test
  void aProfileThatWouldBeIgnoredIsRefused() {
    FlywheelClientBuilder staging =
        FlywheelClient.builder()
            .options("--upstream=" + aws.uri())
            .overrideConfiguration(sdk -> sdk.defaultProfileName("staging"));

    assertThatIllegalArgumentException()
        .isThrownBy(staging::build)
        .withMessageContaining("ProfileCredentialsProvider");
  }

  @Test
  void aProviderThatHasThrownAnErrorIsAskedAgain() {
    AtomicBoolean first = new AtomicBoolean(true);
    AwsCredentialsProvider once =
        () -> {
          if (first.getAndSet(false)) {
            throw new NoClassDefFoundError("sts");
          }
          return DUMMY.resolveCredentials();
        };
    try (FlywheelClient client = builder().credentialsProvider(once).build()) {
      await().ignoreExceptions().until(() -> client.listTables().tableNames().contains(table));
    }
  }

  private static void call(FlywheelClient client, boolean async, PutItemRequest put) {
    var unused = async ? client.async().putItem(put).join() : client.putItem(put);
  }

  @Test
  void aWriteWithOtherCredentialsLeavesNothingStale() {
    try (FlywheelClient client = builder().build()) {
      client.putItem(put("a", s("old")));
      client.putItem(put("b", s("old")));
      client.query(queryAll());

      client
          .async()
          .putItem(put("a", s("new")).copy(put -> put.overrideConfiguration(AS_GUEST)))
          .join();

      assertThat(client.getItem(get("a")).item()).containsEntry("v", s("new"));
      assertThat(client.query(queryAll()).items())
          .extracting(item -> item.get("v").s())
          .containsOnly("new", "old");
      assertThat(cacheStatus(client.getItem(get("b")))).isEqualTo("flywheel; hit");

      client.deleteTable(delete -> delete.tableName(table).overrideConfiguration(AS_GUEST));

      assertThatThrownBy(() -> client.getItem(get("b"))).isInstanceOf(DynamoDbException.class);
    }
  }
}
