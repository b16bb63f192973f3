package dev.flywheel.app.upstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flywheel.app.Flywheel;
import dev.flywheel.app.harness.Api;
import dev.flywheel.app.harness.Node;
import dev.flywheel.app.harness.Programs;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An upstream that we did not write. */
class DynaliteTest {
  @Test
  void itIsCachedAsOurOwnStoreIs() throws IOException {
    int port = Programs.freePort();
    String script = "require('dynalite')({createTableMs: 0}).listen(" + port + ", '127.0.0.1')";
    Process dynalite = Node.command(List.of("dynalite"), Map.of(), "-e", script).start();
    try (Flywheel proxy = Flywheel.start("--upstream=http://127.0.0.1:" + port)) {
      Api api = new Api(proxy.endpoint());
      await()
          .atMost(Duration.ofSeconds(30))
          .until(() -> api.call("ListTables", "{}").error().isEmpty());
      api.createTable("orders", false);
      await()
          .until(() -> api.call("PutItem", Api.putting("orders", "a", "first")).error().isEmpty());
      String query =
          "{'TableName':'orders','IndexName':'byG','KeyConditionExpression':'g = :g',"
              + "'ExpressionAttributeValues':{':g':{'S':'all'}}}";
      await().until(() -> api.ok("Query", query).isHit());

      Api.Answer updated =
          api.ok(
              "UpdateItem",
              "{'TableName':'orders','Key':{'pk':{'S':'a'}},'UpdateExpression':'SET n = :n',"
                  + "'ExpressionAttributeValues':{':n':{'N':'1.50'}}}");
      Api.Answer hit = api.get("orders", "a");

      assertThat(updated.json()).isEmpty();
      assertThat(hit.isHit()).isTrue();
      assertThat(hit.json()).isEqualTo(api.get("orders", "a", "Cache-Control", "no-cache").json());
      assertThat(api.ok("Query", query).json().at("/Items/0/n/N").asText()).isEqualTo("1.5");
      assertThat(api.call("GetItem", "{'TableName':'orders','Key':{}}").error())
          .isEqualTo("ValidationException");
    } finally {
      dynalite.destroyForcibly();
    }
  }
}
