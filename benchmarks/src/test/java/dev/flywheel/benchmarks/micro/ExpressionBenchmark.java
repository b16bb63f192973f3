package dev.flywheel.benchmarks.micro;

import static dev.flywheel.tools.client.Requests.number;
import static dev.flywheel.tools.client.Requests.string;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.expression.Condition;
import dev.flywheel.protocol.expression.ExpressionParser;
import dev.flywheel.protocol.expression.Placeholders;
import dev.flywheel.protocol.expression.Projection;
import dev.flywheel.protocol.expression.Update;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;

/** Parsing an expression, and evaluating parsed ones on a 1 KB item. */
public class ExpressionBenchmark extends Micro {
  /** True of the item, and only by its last term, so that all of it is evaluated. */
  private static final String CONDITION =
      "begins_with(pk, :prefix) AND amount BETWEEN :low AND :high"
          + " AND (attribute_exists(closedAt) OR size(payload) > :low)";

  private final ObjectNode values =
      Json.object()
          .setAll(Map.of(":prefix", string("user#"), ":low", number(1), ":high", number(100)));
  private final Placeholders placeholders = new Placeholders(null, values);
  private final Item item = ValueJson.readItem(WarmCache.item(1, 1).set("amount", number(42)));
  private final Condition condition = parseCondition();
  private final Update update =
      ExpressionParser.update("SET amount = amount + :low REMOVE gk1", placeholders);
  private final Projection projection = ExpressionParser.projection("pk, amount", placeholders);

  @Benchmark
  public Condition parseCondition() {
    return ExpressionParser.condition("ConditionExpression", CONDITION, placeholders);
  }

  @Benchmark
  public boolean condition() {
    return condition.test(item);
  }

  @Benchmark
  public Item update() {
    return update.apply(item);
  }

  @Benchmark
  public Item projection() {
    return projection.apply(item);
  }
}
