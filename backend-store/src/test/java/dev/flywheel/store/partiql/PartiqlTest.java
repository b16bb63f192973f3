package dev.flywheel.store.partiql;

import static dev.flywheel.protocol.Operation.BATCH_EXECUTE_STATEMENT;
import static dev.flywheel.protocol.Operation.EXECUTE_STATEMENT;
import static dev.flywheel.protocol.Operation.EXECUTE_TRANSACTION;
import static dev.flywheel.store.TestStore.at;
import static dev.flywheel.store.TestStore.index;
import static dev.flywheel.store.TestStore.json;
import static dev.flywheel.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.store.StoreTestBase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartiqlTest extends StoreTestBase {
  @BeforeEach
  void fill() {
    db.create("items", "GlobalSecondaryIndexes:[" + index("byS", key("s", "p"), "KEYS_ONLY") + "]");
    for (String p : List.of("a", "b", "c")) {
      IntStream.range(0, 3).forEach(s -> db.put("items", p, s, "v:{S:'" + p + s + "'}"));
    }
  }

  private static String statement(String text) {
    return Json.object().put("Statement", text).toString();
  }

  private static String statements(String field, String... texts) {
    return "{" + field + ":" + Stream.of(texts).map(PartiqlTest::statement).toList() + "}";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      items WHERE p = 'a' AND s >= 1 | a1 a2
      items WHERE p = 'a' AND s > 0 AND s < 2 | a1
      items WHERE p = 'a' AND s = 'text' | ``
      items WHERE p IN ['a', 'c', 'a'] AND s <> 1 ORDER BY p DESC, s DESC | c2 c0 a2 a0
      items WHERE (p = 'b' AND s = 0) OR (p = 'c' AND s = 2) | b0 c2
      items WHERE v = 'b1' OR p = 'gone' | b1
      "items"."byS" WHERE s = 1 ORDER BY p DESC | c1 b1 a1
      """)
  void selectsPageByPage(String from, String expected) {
    ObjectNode request = Json.object().put("Statement", "SELECT p, s FROM " + from).put("Limit", 2);
    List<String> rows = new ArrayList<>();
    do {
      ObjectNode page = db.ok(EXECUTE_STATEMENT, request.toString());
      page.path("Items")
          .forEach(row -> rows.add(row.at("/p/S").asText() + row.at("/s/N").asText()));
      request.set("NextToken", page.get("NextToken"));
    } while (request.hasNonNull("NextToken"));
    assertThat(String.join(" ", rows)).isEqualTo(expected);
  }

  @Test
  void aKeyedSelectReadsOnlyItsKeyAndTakesNoForeignToken() {
    ObjectNode request =
        Json.object()
            .put("Statement", "SELECT v FROM items WHERE s = 2 AND p = 'c'")
            .put("Limit", 1);
    ObjectNode page = db.ok(EXECUTE_STATEMENT, request.toString());
    assertThat(page.at("/Items/0")).isEqualTo(json("{v:{S:'c2'}}"));
    request
        .put("Statement", "SELECT * FROM items WHERE p = 'a'")
        .set("NextToken", page.get("NextToken"));
    assertThat(db.error(EXECUTE_STATEMENT, request.toString())).contains("NextToken");
  }

  @Test
  void insertNeverReplacesAndUpdateNeverCreates() {
    assertThat(db.error(EXECUTE_STATEMENT, statement("INSERT INTO items VALUE {'p':'a', 's':0}")))
        .startsWith("DuplicateItem");
    assertThat(
            db.error(
                EXECUTE_STATEMENT, statement("UPDATE items SET v = 1 WHERE p = 'z' AND s = 0")))
        .startsWith("ConditionalCheckFailed");
    assertThat(
            db.error(
                EXECUTE_STATEMENT,
                statement("DELETE FROM items WHERE p = 'a' AND s = 0 AND v = 'no'")))
        .startsWith("ConditionalCheckFailed");
    assertThat(db.error(EXECUTE_STATEMENT, statement("DELETE FROM items WHERE p = 'a'")))
        .contains("mandatory equality");
    assertThat(
            db.ok(
                    EXECUTE_STATEMENT,
                    statement("DELETE FROM items WHERE p = 'z' AND s = 0 RETURNING ALL OLD *"))
                .path("Items"))
        .isEmpty();
    assertThat(
            db.ok(
                EXECUTE_STATEMENT,
                statement(
                    "UPDATE items SET t = set_add(t, <<1>>) SET n = s + 2 REMOVE v WHERE p = 'a' AND s = 1 RETURNING MODIFIED NEW *")))
        .isEqualTo(json("{Items:[{t:{NS:['1']}, n:{N:'3'}}]}"));
  }

  @Test
  void aBatchsStatementsFailAloneAndATransactionsTogether() {
    String insert = "INSERT INTO items VALUE {'p':'new', 's':0}";
    String duplicate = "INSERT INTO items VALUE {'p':'a', 's':0}";
    String select = "SELECT v FROM items WHERE p = 'a' AND s = 0";
    assertThat(
            db.error(
                EXECUTE_TRANSACTION,
                statements(
                    "TransactStatements",
                    insert,
                    duplicate,
                    "EXISTS(SELECT * FROM items WHERE p = 'z' AND s = 0 AND v = 'z0')")))
        .endsWith("[None, DuplicateItem, ConditionalCheckFailed]");
    assertThat(db.error(BATCH_EXECUTE_STATEMENT, statements("Statements", insert, select)))
        .contains("Read and write");
    assertThat(db.error(BATCH_EXECUTE_STATEMENT, statements("Statements", insert, insert)))
        .contains("duplicates");
    assertThat(db.get("items", "new", 0).isMissingNode()).isTrue();
    assertThat(
            at(
                db.ok(
                        BATCH_EXECUTE_STATEMENT,
                        statements("Statements", "nonsense", insert, duplicate))
                    .path("Responses"),
                "/Error/Code"))
        .containsExactly("ValidationError", "", "DuplicateItem");
    assertThat(db.get("items", "new", 0)).hasSize(2);
    assertThat(
            db.ok(
                EXECUTE_TRANSACTION,
                statements("TransactStatements", select, select.replace("'a'", "'z'"))))
        .isEqualTo(json("{Responses:[{Item:{v:{S:'a0'}}}, {}]}"));
  }

  @Test
  void anUpdateMayStartWithFrom() {
    String update = "FROM items WHERE p = '%s' AND s = 0 SET n = 1 REMOVE v RETURNING ALL NEW *";
    assertThat(db.ok(EXECUTE_STATEMENT, statement(update.formatted("a"))))
        .isEqualTo(json("{Items:[{p:{S:'a'}, s:{N:'0'}, n:{N:'1'}}]}"));
    assertThat(db.error(EXECUTE_STATEMENT, statement(update.formatted("z"))))
        .startsWith("ConditionalCheckFailed");
  }

  @Test
  void existsNeedsAConditionBesidesTheKey() {
    String insert = "INSERT INTO items VALUE {'p':'new', 's':0}";
    String exists = "EXISTS(SELECT * FROM items WHERE p = 'a' AND s = 0)";
    assertThat(db.error(EXECUTE_TRANSACTION, statements("TransactStatements", insert, exists)))
        .isEqualTo(
            "ValidationException: Validation failed in TransactStatements[1]: EXISTS() must contain a single item read with additional condition");
  }
}
