package dev.flywheel.app.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.expression.ExpressionParser;
import dev.flywheel.protocol.expression.Placeholders;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.List;
import java.util.function.Function;

/** Any text, as any kind of expression, is either evaluated or refused with DynamoDB's error. */
public final class ExpressionTarget {
  private static final JsonNode NAMES = json("{'#s':'s','#m':'m','#dot':'a.b'}");
  private static final String EVERY_TYPE =
      """
      {':s':{'S':'text'},':n':{'N':'1.5'},':big':{'N':'9e125'},':b':{'B':'AQI='},':t':{'S':'SS'},
       ':yes':{'BOOL':true},':nil':{'NULL':true},':ss':{'SS':['a','b']},':ns':{'NS':['1','2']},
       ':l':{'L':[{'N':'1'},{'L':[]},{'M':{}}]},':m':{'M':{'k':{'S':'v'},'l':{'L':[{'N':'1'}]}}}}
      """;
  private static final JsonNode VALUES = json(EVERY_TYPE);

  /** Has an attribute named after each placeholder. */
  static final Item ITEM = ValueJson.readItem(json(EVERY_TYPE.replaceAll("':(\\w+)':", "'$1':")));

  private ExpressionTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    evaluations(input);
  }

  /** As how many kinds of expression the input could be evaluated. */
  static int evaluations(byte[] input) {
    String text = new String(input, UTF_8);
    List<Function<Placeholders, Object>> kinds =
        List.of(
            given -> ExpressionParser.condition("FilterExpression", text, given).test(ITEM),
            given -> ExpressionParser.update(text, given).apply(ITEM),
            given -> ExpressionParser.projection(text, given).apply(ITEM));
    int evaluated = kinds.size();
    for (Function<Placeholders, Object> kind : kinds) {
      try {
        if (kind.apply(new Placeholders(NAMES, VALUES)) instanceof Item item
            && !ValueJson.readItem(ValueJson.write(item)).equals(item)) {
          throw new AssertionError("The result does not survive JSON: " + text);
        }
      } catch (DynamoException refused) {
        evaluated--;
      }
    }
    return evaluated;
  }

  private static JsonNode json(String text) {
    return Json.parseObject(text.replace('\'', '"').getBytes(UTF_8));
  }
}
