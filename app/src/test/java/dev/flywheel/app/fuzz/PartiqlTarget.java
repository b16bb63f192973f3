package dev.flywheel.app.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;

/** No statement is an internal error, and none leaves a stale entry. */
public final class PartiqlTarget {
  private static CachedStore store;

  private PartiqlTarget() {}

  public static void fuzzerInitialize() throws IOException {
    store = CachedStore.underTarget();
  }

  public static void fuzzerTestOneInput(byte[] input) {
    store.call(request(input));
  }

  /** The statement as a request, with a parameter for each question mark. */
  static byte[] request(byte[] statement) {
    String text = new String(statement, UTF_8);
    ObjectNode json = Json.object().put("Statement", text);
    text.chars()
        .filter(c -> c == '?')
        .forEach(c -> json.withArrayProperty("Parameters").addObject().put("S", "a"));
    return (Operation.EXECUTE_STATEMENT.wireName() + " " + json).getBytes(UTF_8);
  }
}
