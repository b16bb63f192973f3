package dev.flywheel.tools.cost;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Operation;
import dev.flywheel.tools.client.Call;
import dev.flywheel.tools.client.Requests;
import org.junit.jupiter.api.Test;

class ExpiryOnlyModelTest {
  private static final Requests TABLE = new Requests("table");
  private static final Call PUT = new Call(Operation.PUT_ITEM, TABLE.put(Requests.key("a", 1)));
  private static final long EXPIRED = ExpiryOnlyModel.LIFETIME.toNanos();
  private static final Answer OLD = new Answer(false, 1, 0.5);
  private static final Answer NEW = new Answer(false, 2, 0.5);

  private final ExpiryOnlyModel model = new ExpiryOnlyModel();

  @Test
  void aWriteGoesThroughTheItemCache() {
    Call get = new Call(Operation.GET_ITEM, TABLE.onKey(Requests.key("a", 1)));
    model.write(PUT, 0);

    assertThat(model.read(get, NEW, 1)).isEqualTo(new Answer(true, NEW.content(), 0));
    assertThat(model.read(get, NEW, EXPIRED)).isEqualTo(NEW);
  }

  @Test
  void aQueryStaysStaleUntilItExpires() {
    Call query = new Call(Operation.QUERY, TABLE.query("a"));
    assertThat(model.read(query, OLD, 0)).isEqualTo(OLD);
    model.write(PUT, 1);

    assertThat(model.read(query, NEW, 2)).isEqualTo(new Answer(true, OLD.content(), 0));
    assertThat(model.read(new Call(Operation.QUERY, TABLE.query("a").put("Limit", 9)), NEW, 2))
        .isEqualTo(NEW);
    assertThat(model.read(query, NEW, EXPIRED)).isEqualTo(NEW);
  }
}
