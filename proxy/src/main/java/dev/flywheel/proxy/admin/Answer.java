package dev.flywheel.proxy.admin;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.json.Json;
import java.nio.charset.StandardCharsets;

/** A reply of the admin port, encoded already so that the event loop has only to send it. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record Answer(int status, String type, byte[] body) {
  /** Plain text, under the type that Prometheus expects. */
  static Answer text(int status, String text) {
    return new Answer(
        status, "text/plain; version=0.0.4; charset=utf-8", text.getBytes(StandardCharsets.UTF_8));
  }

  static Answer json(int status, JsonNode json) {
    return new Answer(status, "application/json", Json.bytes(json));
  }
}
