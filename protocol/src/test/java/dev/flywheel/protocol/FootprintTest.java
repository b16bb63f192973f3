package dev.flywheel.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Operation.Effect;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FootprintTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          PUT_ITEM | {'TableName':'mine','Item':{}} | WRITES_ITEMS | mine | true | 1
          PUT_ITEM | {'TableName':'mine','TableArn':'theirs','Item':{}} | WRITES_ITEMS | mine | false | 0
          PUT_ITEM | {'Item':{}} | WRITES_ITEMS | any | false | 0
          PUT_ITEM | [ | WRITES_ITEMS | any | false | 0
          TRANSACT_WRITE_ITEMS | {'TransactItems':[{'Put':{'TableName':'mine','Item':{},'Also':'theirs'}}]} | WRITES_ITEMS | mine | false | 0
          EXECUTE_STATEMENT | {'Statement':'DELETE FROM mine WHERE pk = 1'} | WRITES_ITEMS | mine | true | 1
          EXECUTE_STATEMENT | {'Statement':'DELETE FROM mine WHERE pk = 1','New':1} | WRITES_ITEMS | mine | false | 0
          EXECUTE_STATEMENT | {'Statement':'UPSERT INTO mine'} | WRITES_ITEMS | any | false | 0
          EXECUTE_STATEMENT | {'Statement':'SELECT * FROM mine'} | READS_ITEMS | mine | true | 0
          EXECUTE_STATEMENT | {'Statement':'SELECT in a new way'} | READS_ITEMS | any | false | 0
          GET_SHARD_ITERATOR | {'StreamArn':'arn:x:table/mine/stream/1'} | READS_STREAM | arn:x:table/mine | false | 0
          IMPORT_TABLE | {'TableCreationParameters':{'TableName':'mine'}} | ALTERS_TABLE | mine | false | 0
          """)
  void aCallHasOneFootprint(
      Operation operation,
      String json,
      Effect effect,
      String table,
      boolean understood,
      int targets) {
    Footprint footprint =
        Request.of(operation, json.replace('\'', '"').getBytes(UTF_8)).footprint();

    assertThat(footprint.effect()).isEqualTo(effect);
    assertThat(footprint.tables()).isEqualTo(table.equals("any") ? null : Set.of(table));
    assertThat(footprint.understood()).isEqualTo(understood);
    assertThat(footprint.targets()).hasSize(targets);
  }
}
