package dev.flywheel.store.table;

import static dev.flywheel.protocol.Operation.DELETE_TABLE;
import static dev.flywheel.protocol.Operation.LIST_TABLES;
import static dev.flywheel.protocol.Operation.LIST_TAGS_OF_RESOURCE;
import static dev.flywheel.protocol.Operation.SCAN;
import static dev.flywheel.protocol.Operation.TAG_RESOURCE;
import static dev.flywheel.protocol.Operation.UNTAG_RESOURCE;
import static dev.flywheel.protocol.Operation.UPDATE_TABLE;
import static dev.flywheel.store.TestStore.at;
import static dev.flywheel.store.TestStore.definitions;
import static dev.flywheel.store.TestStore.index;
import static dev.flywheel.store.TestStore.json;
import static dev.flywheel.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.Reply;
import dev.flywheel.store.StoreTestBase;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableTest extends StoreTestBase {
  private static final String UNITS =
      "ProvisionedThroughput:{ReadCapacityUnits:5, WriteCapacityUnits:6}";

  @Test
  void aRecreatedTableSharesNothingWithTheOld() throws IOException {
    db.create("items", "");
    db.put("items", "a", 0, "");
    JsonNode oldId = db.describe("items").path("TableId");
    db.ok(DELETE_TABLE, "{TableName:'items'}");
    db.restart();
    assertThat(db.call(SCAN, "{TableName:'items'}").table()).isEqualTo(Reply.NO_TABLE);
    db.create("items", "");
    assertThat(db.all(SCAN, "{TableName:'items'}")).isEmpty();
    assertThat(db.describe("items").path("TableId")).isNotEqualTo(oldId);
    assertThat(db.describe("items").path("TableSizeBytes").asInt()).isZero();
  }

  @Test
  void tablesAreListedInPages() {
    List.of("ccc", "aaa", "bbb").forEach(name -> db.create(name, ""));
    assertThat(db.ok(LIST_TABLES, "{Limit:2}"))
        .isEqualTo(json("{TableNames:['aaa','bbb'], LastEvaluatedTableName:'bbb'}"));
    assertThat(db.ok(LIST_TABLES, "{Limit:1, ExclusiveStartTableName:'bbb'}"))
        .isEqualTo(json("{TableNames:['ccc']}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      TableName:'taken' | ResourceInUse
      KeySchema:[{AttributeName:'s', KeyType:'RANGE'}] | not a HASH
      KeySchema:[{AttributeName:'p', KeyType:'HASH'}] | does not exactly match
      KeySchema:[{AttributeName:'p', KeyType:'HASH'}, {AttributeName:'s', KeyType:'HASH'}] | not a RANGE
      KeySchema:[{AttributeName:'x', KeyType:'HASH'}] | not defined in AttributeDefinitions
      BillingMode:'PROVISIONED' | must both be specified
      ProvisionedThroughput:{ReadCapacityUnits:1, WriteCapacityUnits:1} | Neither
      GlobalSecondaryIndexes:[] | is empty
      GlobalSecondaryIndexes:[{IndexName:'abc', KeySchema:[{AttributeName:'s', KeyType:'HASH'}], Projection:{ProjectionType:'INCLUDE'}}] | NonKeyAttributes is not
      LocalSecondaryIndexes:[{IndexName:'abc', KeySchema:[{AttributeName:'p', KeyType:'HASH'}], Projection:{}}] | range key
      StreamSpecification:{StreamEnabled:true} | StreamViewType
      Tags:[{Key:'a<b', Value:''}] | Tag
      ResourcePolicy:'{}' | does not support ResourcePolicy
      """)
  void aBadDefinitionCreatesNothing(String fault, String message) {
    db.create("taken", "");
    assertThatThrownBy(() -> db.create("items", fault)).hasMessageContaining(message);
    assertThat(db.ok(LIST_TABLES, "{}").path("TableNames")).hasSize(1);
  }

  @Test
  void aBillingSwitchCoversEveryIndexOrChangesNothing() {
    db.create("items", "GlobalSecondaryIndexes:[" + index("byS", key("s"), "ALL") + "]");
    JsonNode before = db.describe("items");
    String provision = "{TableName:'items', " + STREAM + ", BillingMode:'PROVISIONED', " + UNITS;
    assertThat(db.error(UPDATE_TABLE, provision + "}"))
        .contains("must be specified for index: byS");
    assertThat(db.describe("items")).isEqualTo(before);
    db.ok(
        UPDATE_TABLE,
        provision + ", GlobalSecondaryIndexUpdates:[{Update:{IndexName:'byS', " + UNITS + "}}]}");
    assertThat(db.describe("items").findValuesAsText("WriteCapacityUnits"))
        .containsExactly("6", "6");
    assertThat(db.error(UPDATE_TABLE, "{TableName:'items', " + UNITS + "}"))
        .contains("will not change");
    db.ok(UPDATE_TABLE, "{TableName:'items', BillingMode:'PAY_PER_REQUEST'}");
    assertThat(db.describe("items").findValuesAsText("WriteCapacityUnits"))
        .containsExactly("0", "0");
  }

  @Test
  void protectionAndTagsOutliveARestart() throws IOException {
    db.create(
        "items",
        "DeletionProtectionEnabled:true, Tags:[{Key:'a', Value:'1'}, {Key:'b', Value:'2'}]");
    String arn = "{ResourceArn:" + db.describe("items").path("TableArn");
    db.ok(TAG_RESOURCE, arn + ", Tags:[{Key:'a', Value:'3'}]}");
    db.ok(UNTAG_RESOURCE, arn + ", TagKeys:['b']}");
    db.restart();
    assertThat(db.ok(LIST_TAGS_OF_RESOURCE, arn + "}"))
        .isEqualTo(json("{Tags:[{Key:'a', Value:'3'}]}"));
    assertThat(db.error(LIST_TAGS_OF_RESOURCE, arn.replace("123456789012", "210987654321") + "}"))
        .startsWith("AccessDenied");
    assertThat(db.error(DELETE_TABLE, "{TableName:'items'}")).contains("protected");
    db.ok(UPDATE_TABLE, "{TableName:'items', DeletionProtectionEnabled:false}");
    db.ok(DELETE_TABLE, "{TableName:'items'}");
  }

  @Test
  void taggingNeedsATag() {
    db.create("items", "Tags:[]");
    String arn = "{ResourceArn:" + db.describe("items").path("TableArn");
    assertThat(db.error(TAG_RESOURCE, arn + ", Tags:[]}")).startsWith("Validation");
    assertThat(db.error(UNTAG_RESOURCE, arn + ", TagKeys:[]}")).startsWith("Validation");
  }

  @ParameterizedTest
  @CsvSource({
    "null, us-east-1:123456789012:key/[-0-9a-f]{36}",
    "\"alias/mine\", us-east-1:123456789012:key/[-0-9a-f]{36}",
    "\"mrk-1234\", us-east-1:123456789012:key/mrk-1234",
    "\"arn:aws:kms:eu-west-1:111122223333:alias/mine\", eu-west-1:111122223333:key/[-0-9a-f]{36}",
    "\"arn:aws:kms:eu-west-1:111122223333:key/abc\", eu-west-1:111122223333:key/abc"
  })
  void anEncryptionKeyIsDescribedByItsArn(String keyId, String arn) {
    db.create("items", "SSESpecification:{Enabled:true, KMSMasterKeyId:" + keyId + "}");
    assertThat(db.describe("items").at("/SSEDescription/KMSMasterKeyArn").asText())
        .matches("arn:aws:kms:" + arn);
  }

  @Test
  void aRedeclaredKeyOfTheTableKeepsItsTypeAndOneOfAnIndexMustAgree() {
    db.create("items", "");
    String add =
        "{TableName:'items', AttributeDefinitions:%s, GlobalSecondaryIndexUpdates:[{Create:%s}]}";
    db.ok(UPDATE_TABLE, add.formatted(definitions("p:N", "g:B"), index("one", key("g"), "ALL")));
    String two = index("two", key("s", "g"), "ALL");
    assertThat(db.error(UPDATE_TABLE, add.formatted(definitions("s:S", "g:N"), two)))
        .startsWith("ValidationException")
        .contains("g", "B", "N");
    db.ok(UPDATE_TABLE, add.formatted(definitions("s:S", "g:B"), two));
    assertThat(at(db.describe("items").path("AttributeDefinitions"), "/AttributeType"))
        .as("g, p and s")
        .containsExactly("B", "S", "N");
    db.put("items", "a", 1, "g:{B:'AA=='}");
  }

  @Test
  void aDeletedTableIsDescribedWithoutItsSchema() {
    db.create(
        "items",
        "GlobalSecondaryIndexes:[%s], LocalSecondaryIndexes:[%s]"
            .formatted(index("byS", key("s"), "ALL"), index("local", key("p", "s"), "ALL")));
    assertThat(db.ok(DELETE_TABLE, "{TableName:'items'}").path("TableDescription").fieldNames())
        .toIterable()
        .contains("TableName", "TableArn", "TableId", "TableStatus", "ProvisionedThroughput")
        .doesNotContain(
            "CreationDateTime",
            "KeySchema",
            "AttributeDefinitions",
            "GlobalSecondaryIndexes",
            "LocalSecondaryIndexes");
  }
}
