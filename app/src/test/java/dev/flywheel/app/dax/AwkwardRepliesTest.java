package dev.flywheel.app.dax;

import dev.flywheel.protocol.json.Json;
import dev.flywheel.proxy.access.AccessKey;
import org.junit.jupiter.api.AfterEach;
import dev.flywheel.app.harness.Api;
import java.util.concurrent.atomic.AtomicBoolean;
import dev.flywheel.proxy.dax.AttributeLists;
import dev.flywheel.proxy.access.ChangingGate;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import dev.flywheel.proxy.dax.DaxDoor;
import dev.flywheel.proxy.dax.DaxGate;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.proxy.socket.EventLoops;
import java.io.IOException;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import dev.flywheel.proxy.socket.Listener;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Objects;
import dev.flywheel.protocol.Operation;
import org.junit.jupiter.params.ParameterizedTest;
import java.nio.file.Path;
import dev.flywheel.proxy.socket.Ports;
import java.util.Queue;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.proxy.metrics.RequestMeters;
import org.junit.jupiter.api.io.TempDir;
import java.net.URI;
import io.vertx.core.Vertx;
import static org.assertj.core.api.Assertions.assertThat;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static dev.flywheel.app.harness.Api.json;
import org.junit.jupiter.params.provider.EnumSource;
/** What AWS's DAX clients make of the replies that the bundled store seldom gives. */
class AwkwardRepliesTest {
  private static final String KEY = "{'pk':{'S':'a'}}";
  private static final String ITEM = "{'pk':{'S':'a'},'v':{'N':'1'}}";
  private static final String WRITES = "{'t-1':[{'PutRequest':{'Item':%s}},{'DeleteRequest':{'Key':{'pk':{'S':'b'}}}}]}".formatted(ITEM);

  private final Queue<Reply> replies = new ConcurrentLinkedQueue<>();
  private final Vertx vertx = EventLoops.start(1);
  private final ChangingGate gate = new ChangingGate(this::answer, List.of(new AccessKey("shop", "secret", false, null)), null);
  private final AtomicBoolean lapsed = new AtomicBoolean();

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  @ParameterizedTest
  @EnumSource
  void errorsAndUnfinishedBatchesReachTheApplication(DaxClient.Kind kind, @TempDir Path folder) throws IOException {
    try (DaxClient client = kind.open(listen(folder), "shop", "secret")) {
      ObjectNode put = json("{'TableName':'t-1','Item':" + ITEM + "}");
      ObjectNode get = json("{'TableName':'t-1','Key':" + KEY + "}");
      for (ErrorType type : List.of(ErrorType.RESOURCE_NOT_FOUND, ErrorType.ACCESS_DENIED, ErrorType.TRANSACTION_CONFLICT, ErrorType.REQUEST_ENTITY_TOO_LARGE)) {
        replies.add(Reply.error(type, "the reason"));
        ObjectNode error = client.call("PutItem", put);
        assertThat(error.path("__type").asText()).as("%s", error).isEqualTo(type.wireName());
        assertThat(error.path("message").asText()).contains("the reason");
      }

      for (ErrorType type : List.of(ErrorType.THROTTLING, ErrorType.PROVISIONED_THROUGHPUT_EXCEEDED, ErrorType.SERVICE_UNAVAILABLE)) {
        replies.addAll(List.of(Reply.error(type, "for now"), Reply.ok(json("{'Item':" + ITEM + "}"))));
        assertThat(client.call("GetItem", get).path("Item")).as("a retry after " + type).isEqualTo(json(ITEM));
      }

      lapsed.set(true);
      replies.add(Reply.ok(json("{'Item':" + ITEM + "}")));
      assertThat(client.call("GetItem", get).toString()).as("after signing again").contains(json(ITEM).get("v").toString());

      lapsed.set(true);
      replies.add(Reply.ok(Json.object()));
      assertThat(client.call("PutItem", put).path("message").asText()).isEmpty();

      String keys = "{'t-1':{'Keys':[" + KEY + "]}}";
      replies.add(Reply.ok(json("{'Responses':{},'UnprocessedKeys':" + keys + "}")));
      assertThat(client.call("BatchGetItem", json("{'RequestItems':" + keys + "}")).at("/UnprocessedKeys/t-1/Keys/0")).isEqualTo(json(KEY));

      replies.add(Reply.ok(json("{'UnprocessedItems':" + WRITES + "}")));
      JsonNode left = client.call("BatchWriteItem", json("{'RequestItems':" + WRITES + "}")).at("/UnprocessedItems/t-1");
      assertThat(left.get(1)).isEqualTo(json(WRITES).at("/t-1/1"));
      // JavaScript's clients hand back an unprocessed put without its names and its key.
      assertThat(left.get(0).equals(json(WRITES).at("/t-1/0"))).isEqualTo(!(client instanceof NodeProcess));
    }
  }

  private URI listen(Path folder) throws IOException {
    DaxGate lapsing = signature -> {
      if (lapsed.getAndSet(false)) {
        throw new DynamoException(ErrorType.EXPIRED_TOKEN, "lapsed");
      }
      return new DaxGate.Pass(gate.pass(signature).backend(), false, () -> !lapsed.get());
    };
    DaxDoor door = new DaxDoor(lapsing, AttributeLists.open(folder.resolve("lists"), Runnable::run), null, 1 << 26);
    Ports ports = Ports.start(vertx, new Listener("127.0.0.1", 1, null, 1 << 26), new RequestMeters()).await();
    return URI.create("dax://127.0.0.1:" + ports.open(0, door).await());
  }

  private CompletableFuture<Reply> answer(Request request) {
    return completedFuture(request.operation() == Operation.DESCRIBE_TABLE
        ? Reply.ok(json("{'Table':" + Api.tableDefinition("t-1", false) + "}"))
        : Objects.requireNonNullElse(replies.poll(), Reply.error(ErrorType.VALIDATION, "One call too many")));
  }
}
