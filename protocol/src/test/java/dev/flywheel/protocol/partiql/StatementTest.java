package dev.flywheel.protocol.partiql;

import static dev.flywheel.protocol.TestJson.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue.Null;
import dev.flywheel.protocol.value.AttributeValue.S;
import dev.flywheel.protocol.value.ValueJson;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementTest {
  private static final KeySchema KEY =
      new KeySchema(
          List.of(new KeyAttribute("p", AttributeType.S)),
          List.of(new KeyAttribute("s", AttributeType.N)));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      INSERT INTO "t.1" VALUE {'p': 'a', 's': 1.0, 'x': <<1, 2>>}; | true
      update "t.1" set x = x + 1 remove y where s = 1 and (x > 0 and 'a' = "p") returning all new * | true
      /* c */ DELETE FROM "t.1" WHERE p = 'a' AND s = 1e0 -- OR p = 'b' | true
      from "t.1" where p = 'a' and s = 1 set x = 1 remove y returning all new * | true
      FROM "t.1" REMOVE y | false
      DELETE FROM "t.1" WHERE p = 'a' AND s = 1 OR p = 'b' | false
      DELETE FROM "t.1" WHERE p = 'a' AND NOT s = 1 | false
      DELETE FROM "t.1" WHERE p = 'a' AND s = 1 AND s = 2 | false
      DELETE FROM "t.1" WHERE p = 'a' AND s = '1' | false
      DELETE FROM "t.1" WHERE p = 'a' AND s.x = 1 | false
      UPDATE "t.1" SET s = 2 WHERE p = 'a' AND s = 1 | false
      """)
  void theWrittenKeyIsToldOnlyWhereItIsProved(String text, boolean proved) {
    Statement statement = Statement.parse(text, List.of());
    assertThat(statement.tableName()).isEqualTo("t.1");
    assertThat(statement.writes()).isTrue();
    assertThat(statement.writtenKey(KEY))
        .isEqualTo(proved ? ValueJson.readItem(json("{p:{S:'a'}, s:{N:'1'}}")) : null);
  }

  @Test
  void literalsAndParametersBecomeValues() {
    Statement insert =
        Statement.parse(
            "INSERT INTO t VALUE {'q': 'it''s ?', 'l': [?, -1.50, TRUE, null, {}], 'ss': <<'a'>>, 'z': ?}",
            List.of(new S("one"), new S("two")));
    assertThat(((Statement.InsertInto) insert).item())
        .isEqualTo(
            ValueJson.readItem(
                json(
                    "{q:{S:\"it's ?\"}, l:{L:[{S:'one'},{N:'-1.5'},{BOOL:true},{NULL:true},{M:{}}]}, ss:{SS:['a']}, z:{S:'two'}}")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      n != 1 AND n NOT IN [1, 3] AND n IN (2) | true
      n NOT BETWEEN 1 AND 3 | false
      gone IS MISSING AND n IS NOT MISSING AND z IS NULL | true
      attribute_exists(m.k) AND m['k'] = 'v' AND Begins_With("m"."k", 'v') | true
      NOT (size(m) = 1 OR n < 0) | false
      m.k IS STRING AND m.k IS CHARACTER VARYING AND n IS NOT STRING AND n IS NOT bool | true
      n IS DECIMAL AND n IS INT8 AND n IS DOUBLE PRECISION AND m IS TUPLE | true
      gone IS STRING OR z IS BOOLEAN OR m IS LIST OR m IS BAG OR m.k IS BLOB | false
      attribute_exists(n) = true AND contains(m.k, 'x') = FALSE AND missing(n) <> true | true
      attribute_exists(n) != true OR begins_with(m.k, 'v') = false | false
      n <> TRUE AND n = 2 AND NOT n < 'text' | true
      """)
  void whereClauses(String where, boolean holds) {
    Statement select = Statement.parse("SELECT * FROM t.i WHERE " + where, List.of());
    assertThat(select.writes()).isFalse();
    assertThat(
            ((Statement.SelectFrom) select)
                .where()
                .test(ValueJson.readItem(json("{n:{N:'2'}, z:{NULL:true}, m:{M:{k:{S:'v'}}}}"))))
        .isEqualTo(holds);
  }

  @Test
  void malformedAndAbusiveStatementsAreRefusedCleanly() {
    String where = "SELECT * FROM t WHERE ";
    for (String text :
        List.of(
            "",
            "SELECT",
            where + "a = ?",
            where + "a = 'open",
            where + "a = '",
            where + "a = 1; DELETE FROM t",
            where + "(".repeat(8000),
            where + "NOT ".repeat(2000),
            where + "a = " + "[".repeat(8000),
            where + "a = " + "{".repeat(8000),
            where + "'".repeat(8001),
            where + "/* ".repeat(2700),
            where + "a = <<1, 'a'>>",
            where + "a IN [" + "1,".repeat(100) + "1]",
            "UPDATE t SET a = " + "list_append(".repeat(600),
            "UPDATE t WHERE a = 1",
            "DELETE FROM t WHERE a = 1 RETURNING ALL NEW *")) {
      assertThatThrownBy(() -> Statement.parse(text, List.of()))
          .isInstanceOf(DynamoException.class);
    }
    assertThatThrownBy(() -> Statement.parse("SELECT * FROM t", List.of(new Null())))
        .hasMessageContaining("Number of parameters");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      SELECT * FROM t WHERE s < TRUE | operator or function: <, operand type: BOOL
      SELECT * FROM t WHERE [1] >= s | operator or function: >=, operand type: L
      DELETE FROM t WHERE s NOT BETWEEN 1 AND NULL | function: BETWEEN, operand type: NULL
      SELECT * FROM t WHERE begins_with(s, 1) | function: begins_with, operand type: N
      SELECT * FROM t WHERE attribute_type(s, 'TEXT') | Invalid attribute type name
      SELECT * FROM t WHERE attribute_type(s, n) | Incorrect operand type
      SELECT * FROM t WHERE attribute_exists('s') | requires a document path
      SELECT * FROM t WHERE attribute_exists() | attribute_exists, number of operands: 0
      SELECT * FROM t WHERE attribute_exists(s) = 1 | wasn't well formed
      SELECT * FROM t WHERE EXISTS(s) | Unrecognized function: exists
      SELECT * FROM t WHERE s IS FOO | Expected type name
      SELECT * FROM t WHERE s = 1 /* note | wasn't well formed
      SELECT * FROM t WHERE s = 1 /*/ | wasn't well formed
      FROM t SET a = 1 WHERE p = 'a' | wasn't well formed
      FROM t WHERE p = 'a' | wasn't well formed
      """)
  void statementsThatDynamoDbRefusesAreRefused(String text, String message) {
    assertThatThrownBy(() -> Statement.parse(text, List.of()))
        .isInstanceOf(DynamoException.class)
        .hasMessageContaining(message);
  }
}
