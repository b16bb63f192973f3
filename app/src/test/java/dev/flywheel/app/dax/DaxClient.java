package dev.flywheel.app.dax;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.util.Map;

/** One of AWS's DAX clients, unchanged, called in DynamoDB's JSON. */
interface DaxClient extends AutoCloseable {
  enum Kind {
    JAVA_2,
    JAVA_1,
    JAVASCRIPT_3,
    JAVASCRIPT_2;

    DaxClient open(URI url, String id, String secret) {
      return switch (this) {
        case JAVA_2 -> new Java2Client(url, id, secret);
        case JAVA_1 -> new Java1Client(url, id, secret);
        case JAVASCRIPT_3 -> new NodeProcess(Map.of()).open(3, url, id, secret);
        case JAVASCRIPT_2 -> new NodeProcess(Map.of()).open(2, url, id, secret);
      };
    }
  }

  /** The reply, or an error with its name in {@code __type}. */
  ObjectNode call(String operation, ObjectNode request);

  @Override
  void close();
}
