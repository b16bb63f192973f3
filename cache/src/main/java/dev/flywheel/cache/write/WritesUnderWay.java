package dev.flywheel.cache.write;

import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.scope.Scopes;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.table.TableNames;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The writes that may have committed and have not yet killed their scopes. */
public final class WritesUnderWay {
  private final Scopes scopes;
  private final LongSupplier clock;
  private final Map<Object, Long> starts = new ConcurrentHashMap<>();

  public WritesUnderWay(Scopes scopes, LongSupplier clock) {
    this.scopes = scopes;
    this.clock = clock;
  }

  /** Runs a write, once the peers know of its tables. With none, it may write to any. */
  CompletableFuture<Reply> run(Set<String> tables, Supplier<CompletableFuture<Reply>> write) {
    CompletableFuture<?>[] announced =
        tables.isEmpty()
            ? new CompletableFuture<?>[] {scopes.writing(Scope.EVERYTHING)}
            : tables.stream()
                .map(table -> scopes.writing(Scope.named(TableNames.nameIn(table))))
                .toArray(CompletableFuture<?>[]::new);
    Object identity = new Object();
    starts.put(identity, clock.getAsLong());
    return CompletableFuture.allOf(announced)
        .thenCompose(ready -> write.get())
        .whenComplete((reply, fault) -> starts.remove(identity));
  }

  /** When the oldest of them started, or the time given if that is earlier. */
  public long oldestStart(long now) {
    return starts.values().stream().reduce(now, (a, b) -> a - b < 0 ? a : b);
  }
}
