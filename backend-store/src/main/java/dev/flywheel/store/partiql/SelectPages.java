package dev.flywheel.store.partiql;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.partiql.Statement;
import dev.flywheel.protocol.partiql.StatementsRequest;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.capacity.Meter;
import dev.flywheel.store.catalog.View;
import dev.flywheel.store.read.Page;
import dev.flywheel.store.read.Source;
import java.util.Base64;

/** Runs a SELECT a page at a time. A {@code NextToken} is the key of the last row read. */
final class SelectPages {
  private SelectPages() {}

  /** Adds the page to a reply. */
  static void read(
      Statement.SelectFrom select,
      StatementsRequest request,
      View view,
      Meter meter,
      ObjectNode reply) {
    boolean consistent = request.statements().get(0).consistentRead();
    Source source =
        Source.of(view.catalog(), meter, select.tableName(), select.indexName(), consistent);
    SelectPlan plan = SelectPlan.of(select, source);
    if (request.nextToken() != null) {
      plan = plan.after(decode(request.nextToken()));
    }
    boolean fetch = source.rules().needsFetch(select.columns());
    Page page = new Page(source, view.rows(), select.where(), request.limit(), consistent, fetch);
    page.read(plan.ranges(), plan.forward(), meter);
    for (Item item : page.items()) {

      reply.withArrayProperty("Items").add(ValueJson.write(select.project(item)));
    }
    byte[] stoppedAt = page.stoppedAt();
    if (stoppedAt != null) {
      page.reportLastKey(
          reply.put("NextToken", Base64.getEncoder().encodeToString(stoppedAt)), key -> false);
    }
  }

  private static byte[] decode(String token) {
    try {
      return Base64.getDecoder().decode(token);
    } catch (IllegalArgumentException e) {
      throw DynamoException.validation("Invalid NextToken");
    }
  }
}
