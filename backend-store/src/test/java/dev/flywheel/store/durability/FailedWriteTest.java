package dev.flywheel.store.durability;

import static dev.flywheel.protocol.Operation.DELETE_TABLE;
import static dev.flywheel.protocol.Operation.PUT_ITEM;
import static dev.flywheel.store.TestStore.item;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Reply;
import dev.flywheel.store.StoreSettings;
import dev.flywheel.store.StoreTestBase;
import dev.flywheel.store.TestStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Fails a real write, by a limit on the size of a child process's files. */
class FailedWriteTest extends StoreTestBase {
  private static final String VALUE = "v:{S:'" + "x".repeat(300_000) + "'}";

  /** 28 MB: above the size of RocksDB's library, and below that at which it starts a new log. */
  private static final List<String> LIMITED =
      List.of("sh", "-c", "ulimit -f 57344 && exec \"$@\"", "sh");

  @Test
  void itGetsA500AndLosesNothingAcknowledged() throws Exception {
    db.create("items", "");
    db.close();
    Process child = ChildJvm.start(LIMITED, UntilItFails.class, folder);
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    assertThat(child.waitFor()).as(output).isZero();
    Matcher acknowledged = Pattern.compile("acknowledged (\\d+)").matcher(output);
    assertThat(acknowledged.find()).as(output).isTrue();
    db.restart();
    int count = Integer.parseInt(acknowledged.group(1));
    assertThat(count).isPositive();
    IntStream.range(0, count).forEach(s -> assertThat(db.get("items", "a", s).has("v")).isTrue());
    db.put("items", "b", 0, "");
  }

  /** The child. */
  public static final class UntilItFails {
    private UntilItFails() {}

    public static void main(String[] args) throws IOException {
      try (TestStore db = new TestStore(StoreSettings.in(Path.of(args[0])))) {
        int count = -1;
        Reply reply;
        do {
          reply = db.call(PUT_ITEM, "{TableName:'items', Item:" + item("a", ++count, VALUE) + "}");
        } while (reply.isOk() && count < 200);
        assertThat(reply.status()).isEqualTo(500);
        assertThat(db.get("items", "a", count).isMissingNode())
            .as("the failed write is hidden")
            .isTrue();
        assertThat(db.get("items", "a", count - 1).has("v")).as("reads go on").isTrue();
        String dependent =
            "{TableName:'items', ConditionExpression:'attribute_not_exists(p)', Item:"
                + item("a", count, "")
                + "}";
        assertThat(db.call(PUT_ITEM, dependent).status()).isEqualTo(500);
        assertThat(db.call(DELETE_TABLE, "{TableName:'items'}").status()).isEqualTo(500);
        System.out.println("acknowledged " + count);
      }
    }
  }
}
