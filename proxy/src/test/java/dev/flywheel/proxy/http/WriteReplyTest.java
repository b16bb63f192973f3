package dev.flywheel.proxy.http;

import static dev.flywheel.proxy.http.Client.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.memory.MemoryBudget.Purpose;
import dev.flywheel.proxy.http.TestServer.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Once a write has reached the backend, its client gets the reply. Any refusal comes before. */
class WriteReplyTest {
  private static final String RETURNS_ITEM =
      "{\"TableName\":\"table\",\"Key\":{},\"Item\":{},\"ReturnValues\":\"ALL_OLD\"}";

  @AutoClose private final TestServer server = new TestServer();

  @ParameterizedTest
  @CsvSource({"UpdateItem, 200", "ExecuteStatement, 200", "GetItem, 400", "ListTables, 400"})
  void withoutMemoryOnlyAReadsReplyIsRefused(String operation, int status) throws Exception {
    try (Client client = server.connect()) {
      client.send(request(operation, RETURNS_ITEM));
      Call call = server.nextCall();
      exhaust(call.request().memory());
      call.answer(400_000);

      Client.Response response = client.read();
      assertThat(response.status()).isEqualTo(status);
      assertThat(response.body().length() == 400_000).isEqualTo(status == 200);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        RETURNS_ITEM,
        "{\"TableName\":\"table\",\"Key\":{},\"\\u0052eturnValues\":\"ALL_NEW\"}",
        "{\"Statement\":\"DELETE FROM t WHERE k = 1 Returning ALL OLD *\"}"
      })
  void withoutMemoryAWriteThatReturnsAnItemIsRefusedUnsent(String body) throws Exception {
    String write = request(body.contains("Statement") ? "ExecuteStatement" : "UpdateItem", body);
    try (Client client = server.connect()) {
      MemoryBudget.Share everything = exhaust(server.serve(client).request().memory());

      // More than there are permits, so a refusal must return its own.
      for (int i = 0; i < 30; i++) {
        assertThat(client.send(write).read().body()).contains("ThrottlingException");
      }
      assertThat(server.calls).isEmpty();
      assertServed(client, request("PutItem", "{}"));
      everything.close();
      assertServed(client, write);
    }
  }

  @Test
  void unreadRepliesToWritesHoldBackMoreOfTheirKind() throws Exception {
    String write = request("UpdateItem", RETURNS_ITEM);
    try (Client slow = server.connect();
        Client other = server.connect()) {
      slow.send(write);
      server.nextCall().answer(9 << 20);
      slow.readHead();

      assertThat(other.send(write).read().body()).contains("ThrottlingException");
      slow.in.skipNBytes(9 << 20);
      assertServed(slow, write);
    }
  }

  @Test
  void writesThatReturnItemsWaitTheirTurn() throws Exception {
    int permits = 20;
    List<Client> clients = new ArrayList<>();
    List<Call> underWay = new ArrayList<>();
    for (int i = 0; i < permits; i++) {
      clients.add(server.connect().send(request("UpdateItem", RETURNS_ITEM)));
      underWay.add(server.nextCall());
    }
    try (Client impatient = server.connect();
        Client plain = server.connect()) {
      impatient.send(request("PutItem", RETURNS_ITEM));
      assertServed(plain, request("PutItem", "{}"));
      clients.add(server.connect().send(request("DeleteItem", RETURNS_ITEM)));
      assertServed(plain, request("PutItem", "{}"));
      assertThat(server.calls).isEmpty();
    }

    underWay.forEach(call -> call.answer(2));
    Call last = server.nextCall();
    last.answer(2);

    assertThat(last.request().operation()).isEqualTo(Operation.DELETE_ITEM);
    for (Client client : clients) {
      try (client) {
        assertThat(client.read().status()).isEqualTo(200);
      }
    }
    assertThat(server.calls).isEmpty();
  }

  /** Closing a socket that has unread input resets it, and discards what is still to be sent. */
  @Test
  void aStopDeliversTheReplyThoughMoreRequestsLieUnread() throws Exception {
    try (Client client = server.connect();
        Client idle = server.connect()) {
      server.serve(idle);
      client.send(request("UpdateItem", RETURNS_ITEM));
      Call call = server.nextCall();
      client.send(request("PutItem", " ".repeat(150_000)));
      var stopped = server.ports.drain(Duration.ofSeconds(30));
      assertThat(idle.in.read()).isEqualTo(-1);
      call.answer(400_000);

      assertThat(client.readHead().status()).isEqualTo(200);
      for (int i = 0; i < 20; i++) {
        client.in.skipNBytes(20_000);
        Thread.sleep(10);
      }
      assertThat(client.in.read()).isEqualTo(-1);
      client.tcp.close();
      stopped.await();
      assertThat(server.calls).isEmpty();
    }
  }

  private void assertServed(Client client, String request) throws Exception {
    client.send(request);
    server.nextCall().answer(2);
    assertThat(client.read().status()).isEqualTo(200);
  }

  private static MemoryBudget.Share exhaust(MemoryBudget memory) {
    MemoryBudget.Share share = memory.share(Purpose.WRITE_REPLY);
    share.take(20 << 20);
    return share;
  }
}
