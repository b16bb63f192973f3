package dev.flywheel.protocol.result;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.expression.DocumentPath;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.json.JsonBytes;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Items kept as bytes must behave as the decoded ones do. */
class ItemBytesTest {
  private static final List<String> NAMES = List.of("a", "b", "é", "q\"\\", "{");

  private final Random random = new Random(1);

  @Test
  void anItemIsWrittenAndMeasuredAsItWouldBeRead() {
    for (String json :
        List.of(
            "{}",
            "{'a':{'NULL':true}}",
            "{'q\\'\\\\':{'S':'é\\n\\u0001€\\''},'n':{'N':'-1.50e3'},'b':{'B':'AAE='},'t':{'BOOL':false},"
                + "'l':{'L':[{'L':[]},{'M':{}},{'S':''},{'M':{'ü':{'NS':['0','0.001']},'x':{'BS':['AA==']}}}]},"
                + "'s':{'SS':['{','[',',']}}")) {
      Item item = ValueJson.readItem(Json.parseObject(json.replace('\'', '"').getBytes(UTF_8)));
      ItemBytes read =
          Result.read(Json.bytes(Json.object().set("Item", ValueJson.write(item)))).item();

      ItemBytes written = ItemBytes.of(item);

      assertThat(written).usingRecursiveComparison().isEqualTo(read);
      assertThat(written.decode()).isEqualTo(item);
    }
  }

  @Test
  void anyItemKeepsItsContentSizeAndProjections() throws IOException {
    for (int round = 0; round < 2000; round++) {
      Item item = ValueJson.readItem(map(3));
      ObjectNode reply = Json.object().set("Item", ValueJson.write(item));
      // As another backend might spell it: with white space and escapes.
      byte[] spelled =
          round % 2 == 0
              ? Json.bytes(reply)
              : new ObjectMapper()
                  .writerWithDefaultPrettyPrinter()
                  .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                  .writeValueAsBytes(reply);
      ItemBytes bytes = Result.read(spelled).item();

      assertThat(bytes.decode()).isEqualTo(item);
      assertThat(Json.parseObject(bytes.asReply())).isEqualTo(reply);
      assertThat(bytes.size()).isEqualTo(item.size());
      assertThat(ItemBytes.same(bytes, ItemBytes.of(item))).isTrue();
      assertThat(bytes.retain("é"::equals).size()).isEqualTo(bytes.decode("é"::equals).size());
      Projection projection = projection();
      JsonBytes out = new JsonBytes(1);
      bytes.writeTo(out, projection);
      assertThat(ValueJson.readItem(Json.parseObject(out.toBytes())))
          .as("%s of %s", projection.paths(), reply)
          .isEqualTo(projection.apply(item));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "[]",
        "{\"Items\":{}}",
        "{\"Items\":[1]}",
        "{\"Item\":{\"a\":{}}}",
        "{\"Item\":{\"a\":{\"NEW\":1}}}",
        "{\"Item\":{\"a\":{\"L\":[",
        "{\"Item\":{\"a\":{\"S\":\"x\",\"N\":\"1\"}}}"
      })
  void aReplyThatIsNotDynamoDbsIsRefused(String body) {
    assertThatThrownBy(() -> Result.read(body.getBytes(UTF_8))).isInstanceOf(DynamoException.class);
  }

  @Test
  void aReplyIsReadOnce() {
    Reply error =
        Reply.of(
            400, "{\"Item\":{\"__type\":1},\"__type\":\"x#ValidationException\"}".getBytes(UTF_8));
    Reply page = Reply.of(200, "{\"Items\":[]}".getBytes(UTF_8));
    Result first = page.result();
    Arrays.fill(error.body(), (byte) 0);

    assertThat(error.unsent().is(ErrorType.VALIDATION)).isTrue();
    assertThat(page.withRequestId("id").result()).isSameAs(first);
  }

  private Projection projection() {
    List<DocumentPath> paths = new ArrayList<>(List.of(DocumentPath.of("none")));
    for (int i = 0; i < 6; i++) {
      List<DocumentPath.Step> steps = new ArrayList<>(List.of(new DocumentPath.Name(name())));
      while (random.nextInt(3) > 0 && steps.size() < 4) {
        steps.add(
            random.nextBoolean()
                ? new DocumentPath.Name(name())
                : new DocumentPath.Position(random.nextInt(3)));
      }
      paths.add(new DocumentPath(steps));
      try {
        var unused = new Projection(paths);
      } catch (DynamoException overlaps) {
        paths.remove(paths.size() - 1);
      }
    }
    return new Projection(paths);
  }

  private ObjectNode map(int depth) {
    ObjectNode map = Json.object();
    for (int i = random.nextInt(6); i > 0; i--) {
      map.set(name(), value(depth));
    }
    return map;
  }

  private ObjectNode value(int depth) {
    ObjectNode value = Json.object();
    switch (random.nextInt(depth == 0 ? 5 : 11)) {
      case 0 -> value.put("S", name() + "😀");
      case 1 -> value.put("N", List.of("0", "7", "1200", "0.05", "123456").get(random.nextInt(5)));
      case 2 -> value.put("B", List.of("", "AA==", "AAA=", "AAAA").get(random.nextInt(4)));
      case 3 -> value.put("NULL", true);
      case 4 -> value.putArray("SS").add("x").add(name());
      case 5, 6, 7 -> value.set("M", map(depth - 1));
      default ->
          value
              .putArray("L")
              .addAll(Stream.generate(() -> value(depth - 1)).limit(random.nextInt(4)).toList());
    }
    return value;
  }

  private String name() {
    return NAMES.get(random.nextInt(NAMES.size()));
  }
}
