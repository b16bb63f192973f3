package dev.flywheel.protocol.expression;

import static dev.flywheel.protocol.TestJson.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.value.AttributeValue.S;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
  private static final Item ITEM =
      ValueJson.readItem(
          json(
              "{n:{N:'2'}, s:{S:'hello'}, b:{B:'AAEC'}, ss:{SS:['a','b']}, l:{L:[{N:'0'},{N:'1'},{N:'2'}]}, m:{M:{x:{N:'1'}, y:{S:'a'}}}, 'a.b':{NULL:true}}"));

  private static Placeholders placeholders() {
    return new Placeholders(
        json("{'#dot':'a.b'}"),
        json(
            "{':1':{N:'1'}, ':2':{N:'2.0'}, ':5':{N:'5'}, ':a':{S:'a'}, ':he':{S:'he'}, ':b':{B:'AQI='}, ':t':{S:'SS'}, ':ba':{SS:['b','a']}, ':c':{SS:['c']}, ':l':{L:[{N:'9'}]}, ':big':{N:'9e125'}}"));
  }

  private static Condition condition(String text) {
    return ExpressionParser.condition("ConditionExpression", text, placeholders());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      n = :2 | true
      n <> :a | true
      gone <> :a | true
      gone = gone2 | false
      n < :a | false
      :1 < n AND n <= :2 AND n >= :2 AND NOT n > :2 | true
      n between :1 and :5 | true
      n IN (:1, :5) | false
      n IN (:a, l[2]) | true
      ss = :ba | true
      n = :2 OR n = :1 AND n = :5 | true
      (n = :2 OR n = :1) AND n = :5 | false
      NOT n = :2 AND n = :1 | false
      (n) = (:2) | true
      (size (s) = :5) | true
      size(n) = :1 | false
      size(m) = size(ss) | true
      begins_with(s, :he) | true
      contains(b, :b) AND contains(ss, :a) AND contains(l, :1) | true
      contains(m, :a) | false
      attribute_type(ss, :t) | true
      attribute_exists(#dot) AND attribute_not_exists(a.b) | true
      attribute_exists(l[3]) OR attribute_exists(m[0]) | false
      """)
  void conditions(String text, boolean holds) {
    assertThat(condition(text).test(ITEM)).isEqualTo(holds);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      n = | token: "<EOF>", near: "="
      n != :1 | token: "!", near: "n !="
      status = :1 and | Syntax error
      Status = :9 | reserved keyword: Status
      n = :9 | attribute value: :9
      ((n = :1)) | redundant parentheses
      n = n | must be distinct
      n < :l | operator or function: <, operand type: L
      n BETWEEN :5 AND :1 | upper bound to be greater
      n BETWEEN :1 AND :a | same data type
      begins_with(s, :1) | operand type: N
      begins_with(s) | number of operands: 1
      BEGINS_WITH(s, :a) | Invalid function name
      attribute_exists(:1) | requires a document path
      attribute_type(n, :a) | Invalid attribute type name
      attribute_type(n, s) | attribute_type, operand type: {NS,SS,L,BS,N,M,B,BOOL,NULL,S}
      attribute_type(n, size(s)) | attribute_type, operand type: N
      size(s) | not allowed to be used this way
      contains(s, :a) = :1 | not allowed to be used this way
      l[99999999999] = :1 | List index
      """)
  void badConditions(String text, String message) {
    assertThatThrownBy(() -> condition(text))
        .hasMessageStartingWith("Invalid ConditionExpression: ")
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SET n = n + :1, s = n | n, s | {n:{N:'3'}, s:{N:'2'}}
      set z = if_not_exists(z, :5) - :1 | z | {z:{N:'4'}}
      SET l = list_append(:l, l) | l[0], l[3] | {l:{L:[{N:'9'},{N:'2'}]}}
      REMOVE l[0], l[1] | l | {l:{L:[{N:'2'}]}}
      REMOVE l[0], l[7] SET l[9] = :a, l[8] = :5, l[1] = :he | l | {l:{L:[{S:'he'},{N:'2'},{N:'5'},{S:'a'}]}}
      ADD m.x :5, z :1, ss :c | m.x, z, ss | {m:{M:{x:{N:'6'}}}, z:{N:'1'}, ss:{SS:['a','b','c']}}
      DELETE ss :ba, z :c REMOVE m.x, m.gone | ss, z, m | {m:{M:{y:{S:'a'}}}}
      REMOVE n | l[2], l[0], m.gone, s[0] | {l:{L:[{N:'0'},{N:'2'}]}}
      """)
  void updatesAndProjections(String update, String projection, String expected) {
    Item after = ExpressionParser.update(update, placeholders()).apply(ITEM);
    assertThat(ExpressionParser.projection(projection, placeholders()).apply(after))
        .isEqualTo(ValueJson.readItem(json(expected)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SET m.x = :1 REMOVE m | overlap with each other; must remove or rewrite one of these paths; path one: [m, x], path two: [m]
      SET m = :1, m.x = :1 | overlap
      SET m.x = :1, m[0] = :1 | conflict
      SET n = :1 SET s = :1 | only be used once
      SET n = :1 + :1 + :1 | Syntax error
      SET n = size(s) | not allowed in an update expression
      SET n = gone | does not exist in the item
      SET n = s + :1 | incorrect data type
      SET n = :big + :big | overflow
      SET gone.x = :1 | invalid for update
      REMOVE s[0] | invalid for update
      ADD s :a | operand type: STRING
      ADD l :1 | incorrect data type
      DELETE n :c | incorrect data type
      """)
  void badUpdates(String text, String message) {
    assertThatThrownBy(() -> ExpressionParser.update(text, placeholders()).apply(ITEM))
        .isInstanceOf(DynamoException.class)
        .hasMessageContaining(message);
  }

  @Test
  void limitsAreExactAndNoNestingOverflowsTheStack() {
    assertThat(condition("NOT ".repeat(299) + "n = :1").test(ITEM)).isTrue();
    assertThat(condition("(NOT ".repeat(299) + "n = :1" + ")".repeat(299)).test(ITEM)).isTrue();
    assertThat(condition("n IN (" + ":1,".repeat(99) + ":2)").test(ITEM)).isTrue();
    for (String text :
        List.of(
            "NOT ".repeat(300) + "n = :1",
            "n IN (" + ":1,".repeat(100) + ":2)",
            "n = :1" + " ".repeat(4091),
            "(".repeat(4096),
            "(".repeat(2000) + "n = :1" + ")".repeat(2000),
            "size(".repeat(800),
            "a" + ".a".repeat(32) + " = :1")) {
      assertThatThrownBy(() -> condition(text)).isInstanceOf(DynamoException.class);
    }
  }

  @Test
  void theLinearSearchAgreesWithThePlainOne() {
    Random random = new Random(1);
    int found = 0;
    for (int i = 0; i < 2000; i++) {
      String whole = mostlyA(random, 120);
      String part = mostlyA(random, 33 + random.nextInt(10));
      assertThat(ConditionFunction.CONTAINS.holds(new S(whole), new S(part)))
          .isEqualTo(whole.contains(part));
      found += whole.contains(part) ? 1 : 0;
    }
    assertThat(found).isBetween(100, 1900);
  }

  @Test
  void anyTokenSequenceParsesOrIsRefusedCleanly() {
    List<String> tokens =
        List.of(
            "n",
            "l",
            "(",
            ")",
            "(",
            ")",
            "[",
            "]",
            "0",
            ".",
            ",",
            "=",
            "<",
            ":1",
            ":l",
            "#dot",
            "AND",
            "NOT",
            "IN",
            "BETWEEN",
            "size",
            "contains",
            "list_append",
            "+",
            "REMOVE");
    Random random = new Random(2);
    int parsed = 0;
    for (int i = 0; i < 40_000; i++) {
      String text =
          random
              .ints(random.nextInt(8), 0, tokens.size())
              .mapToObj(tokens::get)
              .collect(Collectors.joining(" "));
      try {
        if (i % 2 == 0) {
          condition("n = " + text).test(ITEM);
        } else {
          ExpressionParser.update("SET n = " + text, placeholders()).apply(ITEM);
        }
        parsed++;
      } catch (DynamoException refused) {
        assertThat(refused.type()).isEqualTo(ErrorType.VALIDATION);
      }
    }
    assertThat(parsed).isPositive();
  }

  private static String mostlyA(Random random, int length) {
    return random
        .ints(length, 0, 15)
        .mapToObj(n -> n == 0 ? "b" : "a")
        .collect(Collectors.joining());
  }
}
