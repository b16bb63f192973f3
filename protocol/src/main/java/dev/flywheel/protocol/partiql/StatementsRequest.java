package dev.flywheel.protocol.partiql;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.capacity.ReturnConsumedCapacity;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.protocol.request.Reporting;
import dev.flywheel.protocol.request.TransactWriteItemsRequest;
import dev.flywheel.protocol.request.WriteOptions;
import dev.flywheel.protocol.value.ValueJson;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Any of the three PartiQL operations. Statements are parsed one by one, because in a batch a
 * malformed one fails alone.
 */
public record StatementsRequest(
    List<Source> statements,
    int limit,
    @Nullable String nextToken,
    @Nullable String clientRequestToken,
    ReturnConsumedCapacity returnConsumedCapacity) {

  private static final int MAX_BATCH = 25;

  /** A statement's text, with its parameters and options. */
  public static final class Source {
    private static final Pattern SELECT =
        Pattern.compile("\\s*SELECT\\b", Pattern.CASE_INSENSITIVE);

    private final String text;
    private final List<JsonNode> parameters;
    private final boolean consistentRead;
    private final boolean oldItemOnFailure;
    private @Nullable Statement parsed;

    private Source(Parameters source) {
      text = source.requiredText("Statement", 1, Statement.MAX_LENGTH);
      parameters = source.list("Parameters", 1, Statement.MAX_LENGTH);
      consistentRead = source.flag("ConsistentRead", false);
      oldItemOnFailure = WriteOptions.oldItemOnFailure(source);
    }

    /** Parses it once. Throws {@link DynamoException} if the text or a parameter is malformed. */
    public Statement parse() {
      if (parsed == null) {
        parsed = Statement.parse(text, parameters.stream().map(ValueJson::read).toList());
      }
      return parsed;
    }

    /** A SELECT writes nothing, whether or not the rest of it can be parsed. */
    public boolean isSelect() {
      return SELECT.matcher(text).lookingAt();
    }

    /** Whether, as a write, it asks for its item back. It may say so needlessly. */
    public boolean mayReturnItem() {
      return oldItemOnFailure || text.toUpperCase(Locale.ROOT).contains("RETURNING");
    }

    public boolean consistentRead() {
      return consistentRead;
    }

    public boolean oldItemOnFailure() {
      return oldItemOnFailure;
    }
  }

  public static StatementsRequest parseSingle(JsonNode json) {
    Parameters request = new Parameters(json);
    return read(request, List.of(request));
  }

  public static StatementsRequest parseBatch(JsonNode json) {
    Parameters request = new Parameters(json);
    return read(request, list(request, "Statements", MAX_BATCH));
  }

  public static StatementsRequest parseTransaction(JsonNode json) {
    Parameters request = new Parameters(json);
    return read(request, list(request, "TransactStatements", TransactWriteItemsRequest.MAX_ITEMS));
  }

  private static StatementsRequest read(Parameters request, List<Parameters> sources) {
    StatementsRequest parsed =
        new StatementsRequest(
            sources.stream().map(Source::new).toList(),
            (int) request.number("Limit", 1, Integer.MAX_VALUE, Integer.MAX_VALUE),
            request.text("NextToken", 1, 32_768),
            TransactWriteItemsRequest.token(request),
            Reporting.capacity(request));
    request.check();
    return parsed;
  }

  private static List<Parameters> list(Parameters request, String name, int maxLength) {
    request.require(name);
    return request.structures(name, 1, maxLength);
  }
}
