package dev.flywheel.cache.shadow;

import dev.flywheel.cache.observe.HitCheck;
import dev.flywheel.cache.observe.HitPart;
import dev.flywheel.cache.observe.Suspects;
import dev.flywheel.protocol.Call;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.protocol.result.ItemBytes;
import dev.flywheel.protocol.result.Result;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Compares every would-be hit with the client's real reply, unless the model had to guess at it.
 */
public final class ShadowCheck implements HitCheck {
  private final Suspects suspects;
  private final LongSupplier clock;

  public ShadowCheck(Suspects suspects, LongSupplier clock) {
    this.suspects = suspects;
    this.clock = clock;
  }

  @Override
  public boolean isDue() {
    return true;
  }

  @Override
  public void offer(Request request, Supplier<Request> exact, Reply hit, List<HitPart> parts) {
    long now = clock.getAsLong();
    if (request.caller() instanceof Shadowed client
        && showsWholeItems(request.call())
        && parts.stream().noneMatch(part -> part.evidence().mayDiffer(now))
        && itemsOf(hit.result()).noneMatch(SeenItems::isGuessed)) {
      Unawaited.logFailureOf(
          client
              .forModel()
              .thenAccept(
                  truth -> {
                    if (truth.isOk()) {
                      suspects.compare(hit, truth, parts, now);
                    }
                  }));
    }
  }

  /** A filter or a projection would hide the mark of a guess. */
  private static boolean showsWholeItems(Call call) {
    if (call instanceof Call.GetItem one) {
      return one.get().projection() == null;
    }
    if (call instanceof Call.BatchGetItem many) {
      return many.batch().tables().stream().allMatch(reads -> reads.projection() == null);
    }
    // A scan's page is kept just as it was shown.
    return !(call instanceof Call.Query page) || page.query().page().returnsWholeRows();
  }

  private static Stream<ItemBytes> itemsOf(Result result) {
    return Stream.of(
            Stream.ofNullable(result.item()),
            result.items().stream(),
            result.responses().values().stream().flatMap(List::stream))
        .flatMap(items -> items);
  }
}
