package dev.flywheel.proxy.http;

import static dev.flywheel.proxy.http.Client.head;
import static dev.flywheel.proxy.http.Client.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flywheel.protocol.memory.MemoryBudget;
import dev.flywheel.protocol.memory.MemoryBudget.Purpose;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A transfer that moves is left alone, whatever the others need. A silent one gives way. */
class SlowTransferTest {
  private static final String STEP = " ".repeat(20_000);
  private static final int LARGE_REPLY = 5 << 20;

  private final TestServer server = new TestServer();
  private final List<Client> clients = new ArrayList<>();

  @AfterEach
  void stop() throws IOException {
    for (Client client : clients) {
      client.close();
    }
    server.close();
  }

  @Test
  void atTheConnectionLimitOnlyIdleConnectionsGiveWay() throws Exception {
    Client upload = connect().send(head("PutItem", 10 * STEP.length()));
    Client download = askForLargeReply("Scan");
    Client idle = connect();
    server.serve(idle);

    for (int step = 0; step < 10; step++) {
      for (int i = 0; i < 40; i++) {
        connect();
      }
      server.serve(connect()); // So the server has taken in all before it.
      upload.send(step == 9 ? STEP.substring(1) : STEP);
      download.in.skipNBytes(LARGE_REPLY / 20);
    }

    assertThat(idle.in.read()).isEqualTo(-1);
    assertThat(server.meters.connections()).isEqualTo(256);
    download.in.skipNBytes(LARGE_REPLY / 2);
    assertAnswered(upload.send(" "));
  }

  @Test
  void whileMemoryIsShortOnlySilentTransfersGiveWay() throws Exception {
    MemoryBudget memory = server.serve(connect()).request().memory();
    Client download = askForLargeReply("Scan");
    Client silentDownload = askForLargeReply("Scan");
    Client silentWriter = askForLargeReply("UpdateItem", 1 << 20);
    Client silentUpload = connect().send(head("PutItem", 400_000) + STEP.repeat(3));
    Client upload = connect().send(head("PutItem", 35 * STEP.length()));

    // 200 KB a second up, and twice that down, for three and a half seconds.
    for (int step = 0; step < 35; step++) {
      assertThatThrownBy(() -> memory.share(Purpose.WORK).take(11 << 20))
          .hasMessageContaining("Try again");
      upload.send(STEP);
      download.in.skipNBytes(40_000);
      Thread.sleep(100);
    }

    download.in.skipNBytes(LARGE_REPLY - 35 * 40_000);
    assertAnswered(upload);
    assertThat(silentUpload.in.read()).isEqualTo(-1);
    assertThatThrownBy(() -> silentDownload.in.skipNBytes(LARGE_REPLY))
        .isInstanceOf(EOFException.class);
    silentWriter.in.skipNBytes(1 << 20); // Cut off, it would repeat its write.
  }

  @Test
  void aShortageEndsWhenThereIsRoomForWhatWasRefused() {
    MemoryBudget memory = new MemoryBudget(8 << 20);
    MemoryBudget.Share holder = memory.share(Purpose.WORK);
    holder.take(4 << 20);
    long now = System.nanoTime();
    assertThatThrownBy(() -> memory.share(Purpose.WORK).take(4 << 20))
        .hasMessageContaining("Try again");

    assertThat(memory.isPressed(now)).isTrue();
    assertThat(memory.isPressed(System.nanoTime() + 3_000_000_000L)).as("long after").isFalse();
    holder.close();
    assertThat(memory.isPressed(now)).isFalse();
  }

  private Client askForLargeReply(String operation) throws Exception {
    return askForLargeReply(operation, LARGE_REPLY);
  }

  private Client askForLargeReply(String operation, int bytes) throws Exception {
    Client client = connect().send(request(operation, "{}"));
    server.nextCall().answer(bytes);
    assertThat(client.readHead().status()).isEqualTo(200);
    return client;
  }

  private void assertAnswered(Client client) throws Exception {
    server.nextCall().answer(2);
    assertThat(client.read().status()).isEqualTo(200);
  }

  private Client connect() throws IOException {
    Client client = server.connect();
    clients.add(client);
    return client;
  }
}
