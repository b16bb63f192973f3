package dev.flywheel.tools;

import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.Store;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.tools.client.Cleanup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The bundled store in a folder that goes with it. */
public final class TemporaryStore implements AutoCloseable {
  private final Cleanup deletion;
  private final Store store;

  public TemporaryStore() throws IOException {
    Path folder = Files.createTempDirectory("flywheel-test");
    deletion = Cleanup.deleting(folder);
    store = Store.open(StoreSettings.in(folder));
  }

  public Backend backend() {
    return store;
  }

  public Reply answer(Request request) {
    return store.handle(request).join();
  }

  public List<String> tables() {
    Reply reply = answer(Request.of(Operation.LIST_TABLES, Json.object()));
    return reply.json().get("TableNames").valueStream().map(name -> name.asText()).toList();
  }

  @Override
  public void close() {
    store.close();
    deletion.close();
  }
}
