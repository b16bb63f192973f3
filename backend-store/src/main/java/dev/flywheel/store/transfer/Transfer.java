package dev.flywheel.store.transfer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** What the stored exports and imports have in common. */
interface Transfer {
  Duration LIFETIME = Duration.ofDays(90);
  Duration TOKEN_LIFETIME = Duration.ofHours(8);

  /** As the client sent it. */
  ObjectNode request();

  long startedAt();

  String arn(String region, int id);

  /**
   * The one that an earlier request with this one's {@code ClientToken} started, if any.
   *
   * @param conflict the error if that request was another
   */
  static <T extends Transfer> Optional<Resource> repeatedBy(
      Parameters request, Resource.Kind<T> kind, Catalog catalog, long now, ErrorType conflict) {
    String token = request.text("ClientToken", 1, 1024);
    request.check();
    Optional<Resource> earlier =
        kind.in(catalog)
            .filter(
                resource -> {
                  Transfer transfer = kind.stateOf(resource);
                  return token != null
                      && token.equals(transfer.request().path("ClientToken").asText())
                      && now - transfer.startedAt() < TOKEN_LIFETIME.toMillis();
                })
            .findAny();
    if (earlier.isPresent()
        && !Arrays.equals(
            Json.sortedBytes(kind.stateOf(earlier.get()).request()),
            Json.sortedBytes(request.json()))) {
      throw new DynamoException(
          conflict, "The ClientToken was used for a request with other parameters");
    }
    return earlier;
  }

  /** The one that a parameter's ARN names. */
  static <T extends Transfer> Resource require(
      Parameters request,
      String parameter,
      Resource.Kind<T> kind,
      Catalog catalog,
      ErrorType absent) {
    String arn = request.requiredText(parameter, 37, 1024);
    request.check();
    Resource resource = kind.find(catalog, Arns.idIn(arn));
    if (resource == null
        || !kind.stateOf(resource).arn(catalog.region(), resource.id()).equals(arn)) {
      throw new DynamoException(absent, "Not found: " + arn);
    }
    return resource;
  }

  /** A request is kept in memory for months, so it must be small. */
  static ObjectNode kept(Parameters request) {
    if (Json.bytes(request.json()).length > 32 * 1024) {
      throw DynamoException.validation("The request is longer than 32 KB");
    }
    return request.json().deepCopy();
  }
}
