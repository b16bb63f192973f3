package dev.flywheel.tools.load;

import dev.flywheel.protocol.Reply;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;

/** Times only the wire and the server: encoding, signing and parsing stay outside. */
public final class RawDriver implements Driver {
  private final RawClient client;
  private final long callsPerConnection;
  private long calls;

  RawDriver(Endpoint endpoint) {
    this(endpoint, Long.MAX_VALUE);
  }

  /** A driver that reconnects every so many calls. */
  public RawDriver(Endpoint endpoint, long callsPerConnection) {
    this.client = new RawClient(endpoint);
    this.callsPerConnection = callsPerConnection;
  }

  @Override
  public Exchange prepare(Call call) {
    if (++calls % callsPerConnection == 0) {
      client.close();
    }
    byte[] request = client.encode(call.operation(), call.body());
    return () -> {
      Reply reply = client.send(request);
      return reply.isOk()
          ? new Answer(
              "",
              reply.outcome(),
              () -> reply.json().path("ConsumedCapacity").path("CapacityUnits").asDouble())
          : Answer.failure(RawClient.errorOf(reply));
    };
  }

  @Override
  public void close() {
    client.close();
  }
}
