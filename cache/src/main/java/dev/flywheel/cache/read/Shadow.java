package dev.flywheel.cache.read;

import dev.flywheel.cache.entry.Bodies;
import dev.flywheel.cache.entry.Entries;
import dev.flywheel.cache.entry.Entry;
import dev.flywheel.cache.forward.Bypass;
import dev.flywheel.cache.stats.BypassReason;
import dev.flywheel.cache.stats.TableStats;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Forwards every read unchanged, and keeps the cache only to measure it. The client's own reply
 * fills an entry, or is compared with the entry that would have answered, so nothing more is read.
 */
public final class Shadow extends Reader {
  private final Bypass bypass;
  private final Entries entries;
  private final Fills fills;
  private final Suspects suspects;
  private final HotKeys hotKeys;
  private final LongSupplier clock;

  public Shadow(
      Bypass bypass,
      Entries entries,
      Fills fills,
      Suspects suspects,
      HotKeys hotKeys,
      LongSupplier clock) {
    this.bypass = bypass;
    this.entries = entries;
    this.fills = fills;
    this.suspects = suspects;
    this.hotKeys = hotKeys;
    this.clock = clock;
  }

  @Override
  CompletableFuture<Reply> read(Read read) {
    Consumer<@Nullable Answer> probe = probe(read.lookup(), read.request());
    return forward(
        read.request(),
        reply -> {
          Answer answer = reply.isOk() ? Answer.of(reply, false) : null;
          probe.accept(answer == null || read.projection() == null ? answer : unseen(answer));
        });
  }

  @Override
  CompletableFuture<Reply> read(Batch batch) {
    List<Consumer<FetchedItems>> probes = new ArrayList<>();
    for (Batch.Part part : batch.cached()) {
      for (Lookup.OfItem lookup : part.lookups()) {
        Consumer<@Nullable Answer> probe = probe(lookup, batch.request());
        probes.add(
            fetched -> {
              Answer answer = fetched.find(lookup);
              probe.accept(
                  answer == null || part.reads().projection() == null ? answer : unseen(answer));
            });
      }
    }
    return forward(
        batch.request(),
        reply -> {
          FetchedItems fetched = new FetchedItems(reply.isOk() ? reply.json() : Json.object());
          probes.forEach(probe -> probe.accept(fetched));
        });
  }

  /** Whatever goes wrong in measuring, the client gets the backend's reply. */
  private CompletableFuture<Reply> forward(Request request, Consumer<Reply> measure) {
    CompletableFuture<Reply> reply = bypass.forward(request, BypassReason.SHADOW);
    return reply.thenAccept(measure).handle((done, unreadable) -> reply.join());
  }

  /** Looks a key up now. The result takes the backend's answer for it, or null if none came. */
  private Consumer<@Nullable Answer> probe(Lookup lookup, Request request) {
    long now = clock.getAsLong();
    TableStats stats = lookup.key().table().stats();
    Entry entry = entries.get(lookup.key(), now, request.cacheControl().maxAgeNanos());
    hotKeys.sample(lookup.key());
    if (entry != null) {
      stats.hit(lookup.key().kind(), entry.halfUnits());
      return answer -> {
        if (answer != null && answer.body() != Bodies.UNSEEN && entry.body() != Bodies.UNSEEN) {
          stats.audited.increment();
          if (!Bodies.same(entry.body(), answer.body())) {
            suspects.add(stats, entry, entry.age(now));
          }
        }
      };
    }
    stats.misses.increment(lookup.key().kind());
    Fill fill = fills.start(lookup, now);
    return answer -> {
      Entry filled = null;
      if (answer != null) {
        stats.served(answer.halfUnits());
        stats.spent(answer.halfUnits() * (lookup.consistent() ? 2 : 1));
        filled = fill.entry(answer.body(), answer.halfUnits());
      }
      fills.finish(fill, new Fill.Result(filled, null, null));
    };
  }

  /** A projected reply shows that the item would be cached, but not what it holds. */
  private static Answer unseen(Answer projected) {
    return new Answer(Bodies.UNSEEN, null, projected.halfUnits(), projected.spentHalfUnits());
  }
}
