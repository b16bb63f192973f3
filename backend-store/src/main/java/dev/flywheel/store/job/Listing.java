package dev.flywheel.store.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Resource;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Pages through resources. A token is the id of the last one listed. */
public final class Listing {
  /** The SDKs refuse a shorter token for ListImports. */
  private static final int TOKEN_LENGTH = 112;

  private Listing() {}

  /** A page of the resources, with a {@code NextToken} if there are more. */
  public static ObjectNode page(
      Parameters request,
      long limit,
      Stream<Resource> all,
      String field,
      Function<Resource, JsonNode> render) {
    return page(
        request,
        limit,
        all.flatMap(one -> Stream.of(Map.entry((long) one.id(), one))).toList(),
        field,
        render);
  }

  /** The same for anything that has a number to go by, in rising order. */
  public static <T> ObjectNode page(
      Parameters request,
      long limit,
      List<Map.Entry<Long, T>> all,
      String field,
      Function<T, JsonNode> render) {
    String token = request.text("NextToken");
    request.check();
    if (token != null && !token.matches("0{96}[0-7]\\p{XDigit}{15}")) {
      throw DynamoException.validation("Invalid NextToken");
    }
    long after = token == null ? -1 : Long.parseLong(token, 16);
    List<Map.Entry<Long, T>> rest =
        all.stream().filter(one -> one.getKey() > after).limit(limit + 1).toList();
    ObjectNode reply = Json.object();
    ArrayNode list = reply.putArray(field);
    rest.stream().limit(limit).forEach(one -> list.add(render.apply(one.getValue())));
    return rest.size() > limit
        ? reply.put(
            "NextToken",
            String.format(
                Locale.ROOT, "%0" + TOKEN_LENGTH + "x", rest.get((int) limit - 1).getKey()))
        : reply;
  }

  /** A time as replies give it. */
  public static BigDecimal seconds(long epochMillis) {
    return BigDecimal.valueOf(epochMillis, 3);
  }
}
