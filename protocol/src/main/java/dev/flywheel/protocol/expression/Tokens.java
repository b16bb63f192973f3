package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.error.DynamoException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cursor over the tokens of an expression or a statement. Past the end it stays at the end. */
public final class Tokens {
  /** Deeper nesting than this cannot be reached within the limit on operators. */
  private static final int MAX_NESTING = 302;

  private record Token(String text, int start, int end, int partner) {}

  private final String source;
  private final List<Token> tokens = new ArrayList<>();
  private int position;
  private int nesting;

  /**
   * Splits the source by a pattern that matches every character: its first group is a token, and a
   * match without that group is blank.
   */
  public Tokens(String source, Pattern syntax) {
    this.source = source;
    Deque<Integer> open = new ArrayDeque<>();
    Matcher matcher = syntax.matcher(source);
    while (matcher.find()) {
      String text = matcher.group(1);
      if (text == null) {
        continue;
      }
      if (text.equals("(")) {
        open.push(tokens.size());
      } else if (text.equals(")") && !open.isEmpty()) {
        int opening = open.pop();
        Token token = tokens.get(opening);
        tokens.set(opening, new Token("(", token.start, token.end, tokens.size()));
      }
      tokens.add(new Token(text, matcher.start(), matcher.end(), -1));
    }
  }

  /** The token this far ahead, or "" past the end. */
  public String peek(int ahead) {
    return position + ahead < tokens.size() ? tokens.get(position + ahead).text : "";
  }

  public String peek() {
    return peek(0);
  }

  public String next() {
    String text = peek();
    position = Math.min(position + 1, tokens.size());
    return text;
  }

  /** Steps over the next token if it is this symbol or, in any case, this keyword. */
  public boolean accept(String text) {
    boolean found = peek().equalsIgnoreCase(text);
    if (found) {
      position++;
    }
    return found;
  }

  public void expect(String text) {
    if (!accept(text)) {
      throw syntaxError();
    }
  }

  public void expectEnd() {
    if (position < tokens.size()) {
      throw syntaxError();
    }
  }

  /** One or more elements with a separator between them. */
  public <T> List<T> separated(String separator, Supplier<T> element) {
    List<T> elements = new ArrayList<>();
    do {
      elements.add(element.get());
    } while (accept(separator));
    return elements;
  }

  /** Parses something within something else, refusing a depth that would endanger the stack. */
  public <T> T nested(Supplier<T> inner) {
    if (++nesting > MAX_NESTING) {
      throw DynamoException.validation("The expression has too many nesting levels;");
    }
    T parsed = inner.get();
    nesting--;
    return parsed;
  }

  /** How far ahead the parenthesis that is this far ahead closes; negative if none does. */
  public int closing(int ahead) {
    return peek(ahead).equals("(") ? tokens.get(position + ahead).partner - position : -1;
  }

  /** Blames the next token, and quotes it with its neighbours. */
  public DynamoException syntaxError() {
    String near =
        tokens.isEmpty()
            ? ""
            : source.substring(
                tokens.get(Math.max(position - 1, 0)).start,
                tokens.get(Math.min(position + 1, tokens.size() - 1)).end);
    return DynamoException.validation(
        "Syntax error; token: \"%s\", near: \"%s\""
            .formatted(position < tokens.size() ? peek() : "<EOF>", near));
  }
}
