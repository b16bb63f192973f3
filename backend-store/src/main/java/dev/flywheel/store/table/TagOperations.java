package dev.flywheel.store.table;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.CatalogEditor;
import dev.flywheel.store.catalog.TableDraft;
import java.util.List;
import java.util.regex.Pattern;

/** TagResource, UntagResource and ListTagsOfResource. */
public final class TagOperations {
  private static final int MAX_TAGS = 50;
  private static final Pattern TEXT = Pattern.compile("[\\p{L}\\p{Z}\\p{N}_.:/=+\\-@]*+");
  private static final Pattern TABLE_ARN =
      Pattern.compile("arn:[^:]++:dynamodb:[^:]*+:[^:]*+:table/[^/]++");

  private TagOperations() {}

  public static ObjectNode tag(Parameters request, CatalogEditor editor) {
    request.require("Tags");
    String arn = arnOf(request);
    if (request.structures("Tags", 0, 1000).isEmpty()) {
      request.check();
      throw DynamoException.validation("At least one Tag needs to be provided as Input.");
    }
    editor.alter(arn, table -> add(request, table));
    return Json.object();
  }

  public static ObjectNode untag(Parameters request, CatalogEditor editor) {
    request.require("TagKeys");
    List<String> keys = request.texts("TagKeys", 0, 1000);
    String arn = arnOf(request);
    if (keys.isEmpty()) {
      throw DynamoException.validation("At least one Tag Key needs to be provided as Input.");
    }
    editor.alter(arn, table -> keys.forEach(table.tags::remove));
    return Json.object();
  }

  public static ObjectNode list(Parameters request, Catalog catalog) {
    String arn = arnOf(request);
    if (!arn.startsWith(Arns.table(catalog.region(), ""))) {
      throw new DynamoException(
          ErrorType.ACCESS_DENIED,
          "Access is denied: the resource belongs to another account or region");
    }
    ObjectNode reply = Json.object();
    ArrayNode tags = reply.putArray("Tags");
    catalog
        .requireNamed(arn)
        .definition()
        .tags()
        .forEach((key, value) -> tags.addObject().put("Key", key).put("Value", value));
    return reply;
  }

  /** Adds the request's {@code Tags}. */
  static void add(Parameters request, TableDraft table) {
    for (Parameters tag : request.structures("Tags", 0, 1000)) {
      String key = tag.requiredText("Key", 1, 128);
      String value = tag.requiredText("Value", 0, 256);
      request.check();
      if (!TEXT.matcher(key + value).matches() || key.startsWith("aws:")) {
        throw DynamoException.validation("The Tag Key or Value provided is invalid, Key: " + key);
      }
      table.tags.put(key, value);
    }
    request.check();
    if (table.tags.size() > MAX_TAGS) {
      throw DynamoException.invalidParameter("Number of Tags exceed the limit of " + MAX_TAGS);
    }
  }

  private static String arnOf(Parameters request) {
    String arn = request.requiredText("ResourceArn", 1, 1283);
    request.check();
    if (!TABLE_ARN.matcher(arn).matches()) {
      throw DynamoException.validation(
          "Invalid TableArn: Invalid ResourceArn provided as input " + arn);
    }
    return arn;
  }
}
