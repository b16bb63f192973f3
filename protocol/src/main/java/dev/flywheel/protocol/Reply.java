package dev.flywheel.protocol;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.json.Pieces;
import dev.flywheel.protocol.result.Result;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** An answer, ready to send. Immutable. */
public final class Reply {
  /** The {@link #table} of a reply that concerns no single existing table. */
  public static final String NO_TABLE = "";

  private static final Set<String> THROTTLES =
      Set.of(
          "ThrottlingException", "ProvisionedThroughputExceededException", "RequestLimitExceeded");

  /** The {@link #detail} of an answer that the cache could not hold to its recent writes. */
  public static final String MAY_LACK_WRITES = "may lack recent writes";

  /** The {@link #detail} of a hit that needed the fleet's shared cache. */
  public static final String SHARED = "shared";

  private static final byte[] IN_PIECES = {};
  private static final byte[] GIVEN_UP = {'{', '}'};

  private final int status;
  private final byte[] body;

  /** If there are these, they are the body. */
  private final @Nullable Pieces pieces;

  private final String errorName;
  private final CacheOutcome outcome;
  private final String table;
  private final boolean unsent;
  private final String detail;
  private final String requestId;
  private final String missReason;

  // Worked out when first needed. Two threads that race get equal values.
  private int crc32;
  private @Nullable Result result;

  private Reply(
      int status, byte[] body, @Nullable Pieces pieces, CacheOutcome outcome, String table) {
    this.pieces = pieces;
    this.status = status;
    this.body = body;
    this.errorName = status == 200 ? "" : errorNameIn(body);
    this.outcome = outcome;
    this.table = table;
    this.unsent = false;
    this.detail = "";
    this.requestId = "";
    this.missReason = "";
  }

  private Reply(
      Reply same,
      CacheOutcome outcome,
      String table,
      boolean unsent,
      String detail,
      String requestId,
      String missReason) {
    this.status = same.status;
    this.body = same.body;
    this.pieces = same.pieces;
    this.errorName = same.errorName;
    this.crc32 = same.crc32;
    this.result = same.result;
    this.outcome = outcome;
    this.table = table;
    this.unsent = unsent;
    this.detail = detail;
    this.requestId = requestId;
    this.missReason = missReason;
  }

  private Reply(Reply same, byte[] otherBody) {
    this.status = same.status;
    this.body = otherBody;
    this.pieces = null;
    this.errorName = same.errorName;
    this.outcome = same.outcome;
    this.table = same.table;
    this.unsent = same.unsent;
    this.detail = same.detail;
    this.requestId = same.requestId;
    this.missReason = same.missReason;
  }

  public static Reply of(int status, byte[] body) {
    return new Reply(status, body, null, CacheOutcome.BYPASS, NO_TABLE);
  }

  public static Reply ok(JsonNode json) {
    return of(200, Json.bytes(json));
  }

  /** A success that the cache made. */
  public static Reply ok(byte[] body, CacheOutcome outcome, String table) {
    return new Reply(200, body, null, outcome, table);
  }

  /** The same, from pieces to which no more are added. */
  public static Reply ok(Pieces body, CacheOutcome outcome, String table) {
    return new Reply(200, IN_PIECES, body, outcome, table);
  }

  /** A hit whose body's CRC32 is known. */
  public static Reply hit(byte[] body, int crc32, String table) {
    Reply reply = ok(body, CacheOutcome.HIT, table);
    reply.crc32 = crc32;
    return reply;
  }

  /** A success whose {@link Request#withOptionalReplyBody optional body} was given up. */
  public static Reply okWithoutBody() {
    return of(200, GIVEN_UP);
  }

  public static Reply error(DynamoException error) {
    return of(error.type().status(), Json.bytes(error.toJson()));
  }

  public static Reply error(ErrorType type, String message) {
    return error(new DynamoException(type, message));
  }

  public static int crc32Of(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  /** This reply as the metrics and the {@code Cache-Status} header should describe it. */
  public Reply labelled(CacheOutcome outcome, String table) {
    return new Reply(this, outcome, table, unsent, detail, requestId, missReason);
  }

  /** This reply in another protocol's bytes. It can then only be sent and counted. */
  public Reply translated(byte[] otherBody) {
    return new Reply(this, otherBody);
  }

  /** This failure, with the knowledge that the request never reached the backend. */
  public Reply unsent() {
    return new Reply(this, outcome, table, true, detail, requestId, missReason);
  }

  /** This reply with a note for the {@code Cache-Status} header: our own words, never a user's. */
  public Reply withDetail(String detail) {
    return new Reply(this, outcome, table, unsent, detail, requestId, missReason);
  }

  /** This reply with the upstream's {@code x-amzn-RequestId}, by which AWS can trace it. */
  public Reply withRequestId(String requestId) {
    return new Reply(this, outcome, table, unsent, detail, requestId, missReason);
  }

  /** This reply with why the cache could not give it: our own words, never a user's. */
  public Reply withMissReason(String missReason) {
    return new Reply(this, outcome, table, unsent, detail, requestId, missReason);
  }

  /** See {@link #withMissReason}. Empty unless it was a miss. */
  public String missReason() {
    return missReason;
  }

  /** See {@link #withRequestId}. Empty if no upstream gave one. */
  public String requestId() {
    return requestId;
  }

  /** Whether this is an {@link #okWithoutBody}, whose empty object says nothing of the item. */
  public boolean lacksBody() {
    return body == GIVEN_UP;
  }

  /** See {@link #withDetail}. Usually empty. */
  public String detail() {
    return detail;
  }

  public int status() {
    return status;
  }

  public boolean isOk() {
    return status == 200;
  }

  /** Whether a write that got this reply may have landed, or may land later. */
  public boolean outcomeUnknown() {
    return !unsent && leavesOutcomeUnknown(status);
  }

  /** The same for any write that was sent, and answered with this status. */
  public static boolean leavesOutcomeUnknown(int status) {
    return status != 200 && (status < 400 || status >= 500 || status == 408);
  }

  /** Not to be changed. To send it, {@link #copyTo} may be cheaper. */
  public byte[] body() {
    return pieces == null ? body : pieces.join();
  }

  public int length() {
    return pieces == null ? body.length : pieces.length();
  }

  /** Fills what remains of the buffer with the body, from this offset on. */
  public void copyTo(ByteBuffer out, int offset) {
    if (pieces == null) {
      out.put(body, offset, out.remaining());
    } else {
      pieces.copyTo(out, offset);
    }
  }

  /** The body's CRC32, which {@code x-amz-crc32} carries unsigned. */
  public int crc32() {
    int crc = crc32;
    if (crc == 0) {
      crc = pieces == null ? crc32Of(body) : pieces.crc32();
      crc32 = crc;
    }
    return crc;
  }

  public CacheOutcome outcome() {
    return outcome;
  }

  /** The name of the one table concerned, if it is known to exist, or {@link #NO_TABLE}. */
  public String table() {
    return table;
  }

  /**
   * What a reply about items says. It is read once.
   *
   * @throws DynamoException if the body is not what DynamoDB sends
   */
  public Result result() {
    Result read = result;
    if (read == null) {
      read = Result.read(body());
      result = read;
    }
    return read;
  }

  /**
   * Parses the body afresh, as a tree that the caller may change.
   *
   * @throws DynamoException if it is not a JSON object
   */
  public ObjectNode json() {
    return Json.parseObject(body());
  }

  /** The error's name without its prefix; empty for a success or a body that names none. */
  public String errorName() {
    return errorName;
  }

  public boolean isThrottled() {
    return status == 429 || THROTTLES.contains(errorName);
  }

  /** Whether the backend is busy or down, whatever it was asked. */
  public boolean isTransient() {
    return status >= 500 || isThrottled();
  }

  public boolean is(ErrorType type) {
    return errorName.equals(type.wireName());
  }

  /** Builds no tree, since a failed condition's error can hold a whole item. */
  private static String errorNameIn(byte[] body) {
    try (JsonParser parser = Json.FACTORY.createParser(body)) {
      parser.nextToken();
      for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
        if (parser.nextToken() == JsonToken.VALUE_STRING && field.equals("__type")) {
          return parser.getText().substring(parser.getText().indexOf('#') + 1);
        }
      }
      return "";
    } catch (IOException notJson) {
      return "";
    }
  }
}
