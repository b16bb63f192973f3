package dev.flywheel.app;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.app.server.JitWarmUp;
import dev.flywheel.app.server.Logs;
import dev.flywheel.app.server.Signals;
import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Endpoint;
import dev.flywheel.tools.client.RawClient;
import dev.flywheel.tools.client.Requests;
import dev.flywheel.tools.client.ScratchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * Runs a store and a proxy on free loopback ports for a moment, so that Java loads the classes that
 * a start and the first requests need. {@code flywheel archive-classes} has it save them.
 */
public final class TrainingRun {
  /** From version 25 on, Java also saves how the code ran, and that takes longer to show. */
  private static final Duration LONGEST_WARM_UP =
      Duration.ofMillis(Runtime.version().feature() >= 25 ? 10_000 : 300);

  private TrainingRun() {}

  public static void main(String[] args) throws IOException {
    // The user's own credentials might have to be fetched.
    System.setProperty("aws.accessKeyId", "training");
    System.setProperty("aws.secretAccessKey", "training");
    Logs.toStandardError();
    Signals.onStop(() -> {});
    MemoryFlags.main(new String[] {"serve", "--cache-size=16MB"});
    JitWarmUp.run(LONGEST_WARM_UP, () -> false);
    try (Flywheel store = Flywheel.start("store");
        Flywheel proxy = Flywheel.start("serve", "--upstream=" + store.endpoint())) {
      sendRequests(Endpoint.of(proxy.endpoint()));
      for (String path : List.of("/readyz", "/metrics")) {
        try (InputStream page = proxy.adminEndpoint().resolve(path).toURL().openStream()) {
          page.transferTo(OutputStream.nullOutputStream());
        }
      }
    }
    System.exit(0);
  }

  private static void sendRequests(Endpoint proxy) throws IOException {
    try (ScratchTable table =
            ScratchTable.create(proxy, Set.of(ScratchTable.Feature.GLOBAL_INDEX));
        RawClient client = new RawClient(proxy)) {
      Requests requests = table.requests();
      for (int i = 0; i < 4; i++) {
        ObjectNode key = Requests.key("a", i);
        client.require(Operation.GET_ITEM, requests.onKey(key));
        client.require(Operation.PUT_ITEM, requests.put(key));
        client.require(Operation.GET_ITEM, requests.onKey(key));
        client.require(Operation.BATCH_GET_ITEM, requests.batchGet(List.of(Requests.key("b", i))));
        client.require(Operation.QUERY, requests.query("a"));
        client.require(Operation.QUERY, requests.queryGlobal("a"));
      }
    }
  }
}
