package dev.flywheel.protocol.partiql;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.Tokens;
import dev.flywheel.protocol.expression.Update;
import dev.flywheel.protocol.expression.UpdateAction;
import dev.flywheel.protocol.request.ReturnValues;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.M;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ItemLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The grammar of statements. {@link ClauseParser} has conditions, and {@link TermParser} values.
 */
final class StatementParser {
  // An unclosed comment or quotation is one token that runs to the end, so that it is scanned once
  // and then refused. Parsers differ on whether a lone CR ends a comment, so that is refused too.
  private static final Pattern SYNTAX =
      Pattern.compile(
          "\\s++|--[^\\r\\n]*+(?!\\r[^\\n])|/\\*.*?\\*/"
              + "|(/\\*.*+|(?:'[^']*+'?+)++|(?:\"[^\"]*+\"?+)++|[A-Za-z_$][\\w$]*+"
              + "|(?:[0-9]++(?:\\.[0-9]*+)?+|\\.[0-9]++)(?:[eE][+-]?+[0-9]++)?+"
              + "|<[<>=]|>[>=]|!=|.)",
          Pattern.DOTALL);

  private final Tokens tokens;
  private final TermParser terms;
  private final ClauseParser clauses;

  private StatementParser(String text, List<AttributeValue> parameters) {
    tokens = new Tokens(text, SYNTAX);
    terms = new TermParser(tokens, parameters);
    clauses = new ClauseParser(tokens, terms);
  }

  static Statement parse(String text, List<AttributeValue> parameters) {
    if (text.length() > Statement.MAX_LENGTH) {
      throw DynamoException.validation("The statement is longer than 8192 characters");
    }
    StatementParser parser = new StatementParser(text, parameters);
    Statement statement;
    try {
      statement = parser.statement();
      parser.tokens.accept(";");
      parser.tokens.expectEnd();
    } catch (DynamoException e) {
      throw e.getMessage().startsWith("Syntax error") ? malformed(e.getMessage()) : e;
    }
    parser.terms.requireAllParametersUsed();
    return statement;
  }

  static DynamoException malformed(String detail) {
    return DynamoException.validation(
        "Statement wasn't well formed, can't be processed: " + detail);
  }

  private Statement statement() {
    if (tokens.accept("INSERT")) {
      return insert();
    }
    if (tokens.accept("UPDATE")) {
      return new Statement.UpdateWhere(terms.identifier(), update(), where(), returning());
    }
    if (tokens.accept("FROM")) {
      String table = terms.identifier();
      Condition where = where();
      return new Statement.UpdateWhere(table, update(), where, returning());
    }
    if (tokens.accept("DELETE")) {
      return delete();
    }
    if (!tokens.accept("EXISTS")) {
      return select();
    }
    tokens.expect("(");
    Statement.SelectFrom select = select();
    tokens.expect(")");
    if (select.indexName() != null) {
      throw DynamoException.validation("EXISTS cannot read an index");
    }
    return new Statement.Exists(select.tableName(), select.where());
  }

  private Statement.SelectFrom select() {
    tokens.expect("SELECT");
    List<DocumentPath> columns =
        tokens.accept("*") ? List.of() : tokens.separated(",", terms::path);
    tokens.expect("FROM");
    String table = terms.identifier();
    String index = tokens.accept(".") ? terms.identifier() : null;
    Condition where = where();
    List<Statement.Ordering> orderBy = List.of();
    if (tokens.accept("ORDER")) {
      tokens.expect("BY");
      orderBy =
          tokens.separated(
              ",",
              () ->
                  new Statement.Ordering(
                      terms.identifier(), tokens.accept("ASC") || !tokens.accept("DESC")));
    }
    return new Statement.SelectFrom(table, index, columns, where, orderBy);
  }

  private Statement insert() {
    tokens.expect("INTO");
    String table = terms.identifier();
    tokens.expect("VALUE");
    if (!(terms.value() instanceof M map)) {
      throw DynamoException.validation(
          "Unsupported operation: Inserting a value that is not a tuple");
    }
    return new Statement.InsertInto(table, ItemLimits.check(new Item(map.entries())));
  }

  private Update update() {
    List<UpdateAction> actions = new ArrayList<>();
    while (true) {
      if (tokens.accept("SET")) {
        actions.addAll(tokens.separated(",", clauses::assignment));
      } else if (tokens.accept("REMOVE")) {
        actions.addAll(tokens.separated(",", () -> new UpdateAction.Remove(terms.path())));
      } else if (actions.isEmpty()) {
        throw tokens.syntaxError();
      } else {
        return new Update(actions);
      }
    }
  }

  private Statement delete() {
    tokens.expect("FROM");
    Statement.DeleteFrom delete =
        new Statement.DeleteFrom(terms.identifier(), where(), returning());
    if (delete.returning() != ReturnValues.NONE && delete.returning() != ReturnValues.ALL_OLD) {
      throw DynamoException.validation(
          "Invalid returning clause: Only RETURNING ALL OLD * is allowed in DELETE statements.");
    }
    return delete;
  }

  private Condition where() {
    return tokens.accept("WHERE") ? clauses.condition() : Condition.always();
  }

  private ReturnValues returning() {
    if (!tokens.accept("RETURNING")) {
      return ReturnValues.NONE;
    }
    boolean all = either("ALL", "MODIFIED");
    boolean old = either("OLD", "NEW");
    tokens.expect("*");
    if (all) {
      return old ? ReturnValues.ALL_OLD : ReturnValues.ALL_NEW;
    }
    return old ? ReturnValues.UPDATED_OLD : ReturnValues.UPDATED_NEW;
  }

  private boolean either(String first, String second) {
    if (tokens.accept(first)) {
      return true;
    }
    tokens.expect(second);
    return false;
  }
}
