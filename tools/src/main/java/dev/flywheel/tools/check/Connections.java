package dev.flywheel.tools.check;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.tools.client.RawClient;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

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
    return send(endpoint, clients.get(endpoint).encode(operation, body), null);
  }

  Reply read(int endpoint, Operation operation, ObjectNode body, boolean noCache) {
    return noCache
        ? send(endpoint, clients.get(endpoint).encodeNoCache(operation, body), null)
        : call(endpoint, operation, body);
  }

  /** Whether a call that is meant to fail did so as expected, which is not counted as a failure. */
  boolean callExpecting(ErrorType error, int endpoint, Operation operation, ObjectNode body) {
    return send(endpoint, clients.get(endpoint).encode(operation, body), error).is(error);
  }

  private Reply send(int endpoint, byte[] request, @Nullable ErrorType expected) {
    try {
      Reply reply = clients.get(endpoint).send(request);
      if (!reply.isOk() && (expected == null || !reply.is(expected))) {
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
