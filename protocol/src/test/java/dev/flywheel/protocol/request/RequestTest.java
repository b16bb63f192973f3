package dev.flywheel.protocol.request;

import static dev.flywheel.protocol.TestJson.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.table.KeyAttribute;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.ValueJson;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestTest {
  private static final KeySchema KEY =
      new KeySchema(
          List.of(new KeyAttribute("p", AttributeType.S)),
          List.of(new KeyAttribute("s", AttributeType.N)));

  @Test
  void brokenConstraintsAreReportedTogetherButAfterTheTableName() {
    assertThatThrownBy(() -> PutItemRequest.parse(json("{TableName:'abc', ReturnValues:'X'}")))
        .hasMessageStartingWith("2 validation errors detected: Value null at 'item' failed")
        .hasMessageContaining("; Value 'X' at 'returnValues'");
    assertThatThrownBy(() -> PutItemRequest.parse(json("{TableName:'a b', ReturnValues:'X'}")))
        .hasMessageStartingWith("1 validation error detected: Value 'a b' at 'tableName'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      Key:{p:{S:'a'}} | does not match the schema
      Key:{p:{S:'a'}, s:{S:'1'}} | does not match the schema
      Key:{p:{S:'a'}, s:{N:'1'}, x:{N:'1'}} | does not match the schema
      Key:{p:{S:''}, s:{N:'1'}} | empty string value. Key: p
      Key:[] | expected a map
      Key:{}, ConsistentRead:'maybe' | expected a boolean
      Key:{}, AttributesToGet:['a','a'] | Duplicate value
      Key:{}, AttributesToGet:['a'], ProjectionExpression:'a' | both expression and non-expression
      Key:{}, ExpressionAttributeNames:{'#a':'a'} | only be specified when using expressions
      Key:{}, ProjectionExpression:'a', ExpressionAttributeNames:{'#a':'a'} | unused in expressions: keys: {#a}
      Key:{}, ProjectionExpression:'#a', ExpressionAttributeNames:{'#a':''} | Empty attribute name
      Key:{}, ProjectionExpression:'a', ExpressionAttributeNames:{} | must not be empty
      """)
  void badGets(String rest, String message) {
    assertThatThrownBy(
            () ->
                Keys.check(
                    KEY, GetItemRequest.parse(json("{TableName:'abc', " + rest + "}")).key()))
        .hasMessageContaining(message);
  }

  @Test
  void keySizesAreCountedInBytes() {
    assertThat(
            Keys.check(
                KEY, ValueJson.readItem(json("{p:{S:'" + "é".repeat(1024) + "'}, s:{N:'1'}}"))))
        .hasSize(2);
    assertThatThrownBy(
            () ->
                Keys.check(
                    KEY,
                    ValueJson.readItem(json("{p:{S:'x" + "é".repeat(1024) + "'}, s:{N:'1'}}"))))
        .hasMessageContaining("2048");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      s = :n AND x = :a | missed key schema element: p
      p = :a AND x = :n | missed key schema element: s
      p > :a AND s = :n | not supported
      p = :n AND s = :a | does not match schema type
      p = :a OR s = :n | KeyConditionExpression: OR
      p = :a AND s <> :n | KeyConditionExpression: <>
      p = :a AND s > :n AND s < :n | one condition per key
      p = :a AND s.x = :n | nested attributes
      p = :a AND size(s) = :n | nested operations
      """)
  void badKeyConditions(String text, String message) {
    JsonNode query =
        json(
            "{TableName:'abc', KeyConditionExpression:'"
                + text
                + "', ExpressionAttributeValues:{':a':{S:'a'}, ':n':{N:'1'}}}");
    assertThatThrownBy(() -> QueryRequest.parse(query).partitionValues(KEY))
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      Expected:{'a.b':{Value:{S:'xy'}}, gone:{Exists:false}} | true
      Expected:{gone:{ComparisonOperator:'NE', Value:{S:'x'}}} | true
      Expected:{gone:{ComparisonOperator:'NOT_CONTAINS', Value:{S:'x'}}} | false
      Expected:{'a.b':{ComparisonOperator:'BETWEEN', AttributeValueList:[{S:'x'},{S:'y'}]}} | true
      Expected:{'a.b':{ComparisonOperator:'NULL'}, gone:{Exists:false}} | false
      Expected:{'a.b':{ComparisonOperator:'NULL'}, gone:{Exists:false}}, ConditionalOperator:'OR' | true
      Expected:{} | true
      """)
  void legacyConditions(String rest, boolean holds) {
    Condition condition =
        DeleteItemRequest.parse(json("{TableName:'abc', Key:{}, " + rest + "}")).condition();
    assertThat(condition.test(ValueJson.readItem(json("{'a.b':{S:'xy'}}")))).isEqualTo(holds);
  }

  @Test
  void legacyUpdatesCanAddToAList() {
    UpdateItemRequest request =
        UpdateItemRequest.parse(
            json(
                "{TableName:'abc', Key:{}, AttributeUpdates:{l:{Action:'ADD', Value:{L:[{N:'2'}]}}, 'a.b':{Action:'DELETE'}}}"));
    assertThat(request.touchedAttributes()).containsExactly("l", "a.b");
    assertThat(request.update().apply(ValueJson.readItem(json("{l:{L:[{N:'1'}]}, 'a.b':{N:'1'}}"))))
        .isEqualTo(ValueJson.readItem(json("{l:{L:[{N:'1'},{N:'2'}]}}")));
    assertThatThrownBy(() -> request.update().apply(ValueJson.readItem(json("{l:{N:'1'}}"))))
        .hasMessageContaining("Type mismatch");
  }

  @Test
  void aBatchGetRefusesARepeatedKeyUnlessItIsSpelledDifferently() {
    String batch = "{RequestItems:{abc:{Keys:[{s:{N:'10'}}, {s:{N:'%s'}}]}}}";
    assertThat(BatchGetItemRequest.parse(json(batch.formatted("1e1"))).tables().get(0).keys())
        .hasSize(1);
    assertThatThrownBy(() -> BatchGetItemRequest.parse(json(batch.formatted("10"))))
        .hasMessageContaining("duplicates");
  }
}
