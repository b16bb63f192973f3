package dev.flywheel.app.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.app.harness.Wire;
import java.io.IOException;
import java.net.URI;

/**
 * One connection, which repeats a request as an SDK does. A server that is short of memory
 * throttles, and may hang up on a client that a busy machine has slowed down.
 */
final class RetryingClient implements AutoCloseable {
  private static final int MAX_THROTTLES = 600;
  private static final int MAX_HANG_UPS = 5;

  private final URI endpoint;
  private Wire wire;

  RetryingClient(URI endpoint) throws IOException {
    this.endpoint = endpoint;
    this.wire = new Wire(endpoint);
  }

  /** The body of the reply, which must be a success in the end. */
  String call(String request) throws IOException, InterruptedException {
    Wire.Response response = exchange(request);
    for (int throttles = 0; response.saysBusy() && throttles < MAX_THROTTLES; throttles++) {
      Thread.sleep(200);
      response = exchange(request);
    }
    assertThat(response).returns(200, Wire.Response::status);
    return response.body();
  }

  @Override
  public void close() throws IOException {
    wire.close();
  }

  private Wire.Response exchange(String request) throws IOException {
    for (int hangUps = 0; ; hangUps++) {
      try {
        return wire.send(request).read();
      } catch (IOException e) {
        if (hangUps == MAX_HANG_UPS) {
          throw e;
        }
        System.out.println("Connecting again after " + e);
        wire.close();
        wire = new Wire(endpoint);
      }
    }
  }
}
