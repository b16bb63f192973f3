package dev.flywheel.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.app.config.UserError;
import dev.flywheel.app.server.AdminOptions;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import io.netty.handler.codec.http.QueryStringEncoder;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;

/** The admin API's client. Every failure is a {@link UserError}. */
final class AdminClient {
  private static final Duration TIMEOUT = Duration.ofSeconds(15);

  private final AdminOptions options;
  private final URI server;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  AdminClient(AdminOptions options) {
    this.options = options;
    server = options.reachableEndpoint();
  }

  JsonNode get(String call, ObjectNode parameters) {
    QueryStringEncoder query = new QueryStringEncoder("/api/" + call);
    parameters.forEachEntry((name, value) -> query.addParam(name, value.asText()));
    return send(HttpRequest.newBuilder(server.resolve(query.toString())));
  }

  JsonNode post(String call, ObjectNode parameters) {
    return send(
        HttpRequest.newBuilder(server.resolve("/api/" + call))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofByteArray(Json.bytes(parameters))));
  }

  private JsonNode send(HttpRequest.Builder request) {
    if (options.token() != null) {
      request.header("Authorization", "Bearer " + options.token());
    }
    try {
      HttpResponse<byte[]> response =
          http.send(request.timeout(TIMEOUT).build(), HttpResponse.BodyHandlers.ofByteArray());
      JsonNode answer = Json.parseObject(response.body());
      if (response.statusCode() == 200) {
        return answer;
      }
      throw answer.has("error")
          ? new UserError(Figures.escaped(answer.path("error").asText()))
          : notTheAdminPort();
    } catch (DynamoException notJson) {
      throw notTheAdminPort();
    } catch (HttpTimeoutException e) {
      throw new UserError(server + " did not answer in " + TIMEOUT.toSeconds() + " seconds");
    } catch (IOException e) {
      throw new UserError("cannot reach " + server + ": check --admin-host and --admin-port");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UserError("interrupted while waiting for " + server);
    }
  }

  private UserError notTheAdminPort() {
    return new UserError(server + " is not Flywheel's admin port");
  }
}
