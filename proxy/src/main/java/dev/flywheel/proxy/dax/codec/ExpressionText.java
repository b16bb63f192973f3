package dev.flywheel.proxy.dax.codec;

import static dev.flywheel.proxy.dax.cbor.MalformedException.require;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.ExpressionParser;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.proxy.dax.cbor.Cbor;
import dev.flywheel.proxy.dax.cbor.MalformedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Spells one request's expressions, which DAX sends as trees, as the text that DynamoDB takes.
 * Every name and value becomes a placeholder, so nothing that a client sends can be read as syntax.
 */
final class ExpressionText {
  /** A node is an array of one of these codes, and then its operands. */
  private static final List<String> CODES =
      List.of(
          "=",
          "<>",
          "<",
          ">=",
          ">",
          "<=",
          "AND",
          "OR",
          "NOT",
          "BETWEEN",
          "IN",
          "attribute_exists",
          "attribute_not_exists",
          "attribute_type",
          "begins_with",
          "contains",
          "size",
          "value",
          "path",
          "SET",
          "ADD",
          "DELETE",
          "REMOVE",
          "if_not_exists",
          "list_append",
          "+",
          "-");

  /** From the loosest to the tightest. Any other node binds tighter still. */
  private static final List<String> CONNECTIVES = List.of("OR", "AND", "NOT");

  private static final int LIST_POSITION_TAG = 3324;

  private record Node(String kind, List<Cbor> operands) {
    static Node of(Cbor encoded) {
      List<Cbor> parts = encoded.asList();
      int code = parts.isEmpty() ? -1 : parts.get(0).asInt();
      require(code >= 0 && code < CODES.size(), "an expression has an unknown node");
      return new Node(CODES.get(code), parts.subList(1, parts.size()));
    }

    List<Cbor> exactly(int count) {
      require(operands.size() == count, "an operator has the wrong number of operands");
      return operands;
    }
  }

  private final Decoder decoder;
  private final ObjectNode request;
  private final Map<String, String> names = new HashMap<>();
  private int placeholders;

  // Those of the expression being spelled.
  private List<Cbor> values = List.of();
  private final Map<Integer, String> valueNames = new HashMap<>();

  /** It adds the expressions, with their names and values, to this request. */
  ExpressionText(Decoder decoder, ObjectNode request) {
    this.decoder = decoder;
    this.request = request;
  }

  /** A condition, a filter or a key condition. A null adds nothing. */
  void addCondition(String parameter, Cbor encoded) {
    if (!encoded.isNull()) {
      request.put(parameter, spell(treeOf(encoded)));
    }
  }

  /** A null adds nothing. */
  void addUpdate(Cbor encoded) {
    if (encoded.isNull()) {
      return;
    }
    Map<String, StringJoiner> clauses = new LinkedHashMap<>();
    for (Cbor action : treeOf(encoded).asList()) {
      Node node = Node.of(action);
      String text =
          switch (node.kind) {
            case "SET" -> joined(node.exactly(2), "=");
            case "ADD", "DELETE" -> joined(node.exactly(2), " ");
            case "REMOVE" -> joined(node.exactly(1), "");
            default -> throw new MalformedException("an update has an unknown action");
          };
      clauses.computeIfAbsent(node.kind, kind -> new StringJoiner(",", kind + " ", "")).add(text);
    }
    request.put(
        "UpdateExpression",
        clauses.values().stream().map(StringJoiner::toString).collect(Collectors.joining(" ")));
  }

  /**
   * Asks for what the projection needs. A reply gives each path's own value, and DynamoDB closes up
   * the elements that it picks from a list, so lists are asked for whole.
   *
   * @return the projection as the client listed it, or null if it sent a null
   */
  @Nullable Projection addProjection(Cbor encoded) {
    if (encoded.isNull()) {
      return null;
    }
    Projection projection;
    try {
      projection =
          new Projection(
              partsOf(encoded, 2).get(1).asList().stream()
                  .map(path -> pathOf(Node.of(path)))
                  .toList());
    } catch (DynamoException invalid) {
      throw invalid.within("Invalid ProjectionExpression: ", "");
    }
    request.put(
        "ProjectionExpression",
        projection.paths().stream()
            .map(
                path ->
                    spell(
                        path.steps().stream()
                            .takeWhile(DocumentPath.Name.class::isInstance)
                            .toList()))
            .distinct()
            .collect(Collectors.joining(",")));
    return projection;
  }

  private Cbor treeOf(Cbor encoded) {
    List<Cbor> parts = partsOf(encoded, 3);
    values = parts.get(2).isNull() ? List.of() : parts.get(2).asList();
    valueNames.clear();
    return parts.get(1);
  }

  private List<Cbor> partsOf(Cbor encoded, int count) {
    List<Cbor> parts = decoder.unwrap(encoded).last().asList(count);
    require(parts.get(0).asInt() == 1, "an expression is in an unknown format");
    return parts;
  }

  private String spell(Cbor encoded) {
    Node node = Node.of(encoded);
    List<Cbor> operands = node.operands;
    return switch (node.kind) {
      case "value" -> valueName(node.exactly(1).get(0).asInt());
      case "path" -> spell(pathOf(node).steps());
      case "=", "<>", "<", ">=", ">", "<=", "+", "-" -> joined(node.exactly(2), node.kind);
      case "AND", "OR" ->
          within(node, node.exactly(2).get(0))
              + " "
              + node.kind
              + " "
              + within(node, operands.get(1));
      case "NOT" -> "NOT " + within(node, node.exactly(1).get(0));
      case "BETWEEN" ->
          spell(node.exactly(3).get(0)) + " BETWEEN " + joined(operands.subList(1, 3), " AND ");
      case "IN" ->
          spell(node.exactly(2).get(0)) + " IN (" + joined(operands.get(1).asList(), ",") + ")";
      case "SET", "ADD", "DELETE", "REMOVE" ->
          throw new MalformedException("an action stands inside an expression");
      default -> node.kind + "(" + joined(operands, ",") + ")";
    };
  }

  /** A connective's operand, in parentheses only where it needs them: an expression has 4 KB. */
  private String within(Node connective, Cbor operand) {
    String kind = Node.of(operand).kind;
    int binding = CONNECTIVES.indexOf(kind);
    boolean looser = binding >= 0 && binding < CONNECTIVES.indexOf(connective.kind);
    boolean doubleNegation = kind.equals("NOT") && connective.kind.equals("NOT");
    return looser || doubleNegation ? "(" + spell(operand) + ")" : spell(operand);
  }

  private String joined(List<Cbor> operands, String separator) {
    StringJoiner text = new StringJoiner(separator);
    for (Cbor operand : operands) {
      text.add(spell(operand));
    }
    return text.toString();
  }

  private String spell(List<DocumentPath.Step> steps) {
    StringBuilder text = new StringBuilder();
    for (DocumentPath.Step step : steps) {
      if (step instanceof DocumentPath.Name entry) {
        text.append(text.isEmpty() ? "" : ".")
            .append(names.computeIfAbsent(entry.name(), this::newName));
      } else {
        text.append(step);
      }
    }
    return text.toString();
  }

  private String newName(String name) {
    String placeholder = "#" + Integer.toString(names.size(), Character.MAX_RADIX);
    request.withObjectProperty("ExpressionAttributeNames").put(placeholder, decoder.counted(name));
    return placeholder;
  }

  private String valueName(int index) {
    require(index >= 0 && index < values.size(), "an expression lacks a value");
    return valueNames.computeIfAbsent(
        index,
        unused -> {
          String placeholder = ":" + Integer.toString(placeholders++, Character.MAX_RADIX);
          request
              .withObjectProperty("ExpressionAttributeValues")
              .set(placeholder, decoder.value(values.get(index)));
          return placeholder;
        });
  }

  private static DocumentPath pathOf(Node node) {
    require(node.kind.equals("path") && !node.operands.isEmpty(), "expected a path");
    List<DocumentPath.Step> steps = new ArrayList<>();
    for (Cbor step : node.operands) {
      if (step instanceof Cbor.Tagged position
          && position.tag() == LIST_POSITION_TAG
          && !steps.isEmpty()) {
        long index = position.value().asLong();
        if (index < 0 || index > Integer.MAX_VALUE) {
          throw DynamoException.validation(
              "List index is not within the allowable range; index: [" + index + "]");
        }
        steps.add(new DocumentPath.Position((int) index));
      } else {
        steps.add(new DocumentPath.Name(step.asText()));
      }
    }
    return ExpressionParser.checked(steps);
  }
}
