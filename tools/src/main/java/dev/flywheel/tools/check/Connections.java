package dev.flywheel.tools.check;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.RawClient;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** One client's connection to each endpoint. Failures are counted, and come back as replies. */
final class Connections implements AutoCloseable {
  private static final Reply NO_REPLY = Reply.of(503, new byte[0]);

  private final Tally tally;
  private final List<RawClient> clients;

  Connections(Run run) {
    tally = run.tally;
    clients = run.endpoints.stream().map(RawClient::new).toList();
  }

  Reply call(int endpoint, Operation operation, ObjectNode body) {
    try {
      Reply reply = clients.get(endpoint).call(operation, body);
      if (!reply.isOk()) {
        tally.error(RawClient.errorOf(reply));
      }
      return reply;
    } catch (ConnectException e) {
      tally.error("connection refused");
      // An endpoint that is down would otherwise use up the run's operations in a moment.
      LockSupport.parkNanos(MILLISECONDS.toNanos(10));
      return NO_REPLY.unsent();
    } catch (IOException e) {
      tally.error("connection lost");
      return NO_REPLY;
    }
  }

  @Override
  public void close() {
    clients.forEach(RawClient::close);
  }
}
