package dev.flywheel.protocol.value;

import static dev.flywheel.protocol.TestJson.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flywheel.protocol.error.DynamoException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueTest {
  @ParameterizedTest
  @CsvSource({
    "+1.50E2,150,3",
    "-0,0,1",
    "15,15,2",
    "1.5,1.5,3",
    "-15,-15,3",
    ".5,0.5,2",
    "00100,100,2",
    "0e999999999999999,0,1"
  })
  void numbersHaveOneSpellingAndSize(String given, String canonical, int size) {
    assertThat(Numbers.parse(given).text()).isEqualTo(canonical);
    assertThat(Numbers.parse(given).size()).isEqualTo(size);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      {N:'1e126'} | overflow
      {N:'1e-131'} | underflow
      {N:'123456789012345678901234567890123456789'} | 38 significant
      {N:' 1'} | numeric value
      {N:1} | expected a string
      {NS:['1','1.0']} | duplicates
      {SS:[]} | may not be empty
      {NULL:false} | value of true
      {NULL:'no'} | value of true
      {BOOL:'on'} | expected a boolean
      {BOOL:' true'} | expected a boolean
      {BOOL:'ye\\u017f'} | expected a boolean
      {BOOL:1} | expected a boolean
      {B:'AA'} | multiple of 4
      {S:'a', N:'1'} | more than one
      {} | is empty
      {S:'\\ud800'} | surrogate
      """)
  void badValuesAreRefused(String value, String message) {
    assertThatThrownBy(() -> ValueJson.read(json(value)))
        .isInstanceOf(DynamoException.class)
        .hasMessageContaining(message);
  }

  @Test
  void theSizeLimitAgreesWithTheSizeToTheByte() {
    String nested = "{m:{M:{é:{L:[{N:'-1.5'},{BOOL:true},{SS:['ab']}]}}}, s:{S:'%s'}}";
    int rest = ValueJson.readItem(json(nested.formatted(""))).size();
    assertThat(rest).isEqualTo(1 + (3 + 1 + 2 + (3 + 3 + 4 + 1 + 2)) + 1);
    assertThat(
            ItemLimits.fits(
                ValueJson.readItem(json(nested.formatted("x".repeat(Item.MAX_SIZE - rest))))))
        .isTrue();
    assertThat(
            ItemLimits.fits(
                ValueJson.readItem(json(nested.formatted("x".repeat(Item.MAX_SIZE - rest + 1))))))
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "BOOL,true,true",
    "BOOL,YES,true",
    "BOOL,1,true",
    "BOOL,False,false",
    "BOOL,nO,false",
    "BOOL,0,false",
    "NULL,Yes,true"
  })
  void aBooleanGivenAsTextIsWrittenBackAsABoolean(String type, String text, boolean value) {
    assertThat(ValueJson.write(ValueJson.read(json("{L:[{%s:'%s'}]}".formatted(type, text)))))
        .isEqualTo(json("{L:[{%s:%s}]}".formatted(type, value)));
  }
}
