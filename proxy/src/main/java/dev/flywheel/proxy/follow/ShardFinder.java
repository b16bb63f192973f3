package dev.flywheel.proxy.follow;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a stream's DescribeStream calls, one at a time. Owned by the timeline.
 *
 * <p>It lists the whole stream now and then, and asks for the children of the shards that {@link
 * Lineage} watches. For those it uses {@code ShardFilter} where that takes fewer calls than the
 * whole list, and the upstream honours it.
 */
final class ShardFinder {
  /** DescribeStream allows ten calls a second, and half are left to the table's own consumers. */
  static final Duration PAUSE = Duration.ofMillis(200);

  private static final Duration ROUTINE_LISTING = Duration.ofSeconds(30);
  private static final Duration RETRY_FILTER = Duration.ofMinutes(10);

  /** A listing that is under way: of one shard's children, or of the whole stream. */
  private static final class Listing {
    final @Nullable String parent;
    final long startedAt;
    final Map<String, ListedShard> shards = new LinkedHashMap<>();
    @Nullable String lastShardId;
    int pages;

    Listing(@Nullable String parent, long startedAt) {
      this.parent = parent;
      this.startedAt = startedAt;
    }
  }

  private final FollowedStream stream;
  private final StreamsClient client;
  private final Lineage lineage;
  private final ListingAllowance allowance;
  private final Backoff backoff = new Backoff();

  private @Nullable Listing whole;
  private @Nullable Listing children;
  private boolean childrenAskedLast;
  private int pagesInWhole = 1;
  private long listWholeAt;
  private long filterUsableAt;

  ShardFinder(
      FollowedStream stream, StreamsClient client, Lineage lineage, ListingAllowance allowance) {
    this.stream = stream;
    this.client = client;
    this.lineage = lineage;
    this.allowance = allowance;
    listWholeAt = client.nanos();
    filterUsableAt = listWholeAt;
  }

  void start() {
    client.execute(this::step);
  }

  /** Sets when the whole stream is next listed. */
  void listAfter(Duration delay) {
    listWholeAt = client.nanos() + delay.toNanos();
  }

  private void step() {
    long now = client.nanos();
    if (whole == null && now - listWholeAt >= 0) {
      whole = new Listing(null, now);
    }
    if (children == null) {
      lineage.due(now).ifPresent(due -> plan(due, now));
    }
    // The two take turns, so that a long list does not hold up a rollover, nor the reverse.
    childrenAskedLast = children != null && (whole == null || !childrenAskedLast);
    Listing next = childrenAskedLast ? children : whole;
    if (next == null) {
      client.later(PAUSE, this::step);
    } else {
      askForPage(next);
    }
  }

  private void plan(Lineage.Due due, long now) {
    boolean filter = now - filterUsableAt >= 0 && lineage.countAsUrgentAs(due) < pagesInWhole;
    if ((filter || whole == null) && (!due.askedBefore() || allowance.tryTake(now))) {
      if (filter) {
        children = new Listing(due.shardId(), now);
      } else {
        whole = new Listing(null, now);
      }
    }
  }

  private void askForPage(Listing listing) {
    ObjectNode parameters = Json.object();
    if (listing.lastShardId != null) {
      parameters.put("ExclusiveStartShardId", listing.lastShardId);
    }
    if (listing.parent != null) {
      parameters
          .putObject("ShardFilter")
          .put("Type", "CHILD_SHARDS")
          .put("ShardId", listing.parent);
    }
    client.call(
        Operation.DESCRIBE_STREAM,
        parameters,
        reply -> {
          if (reply.isOk()) {
            read(listing, reply.json().path("StreamDescription"));
            backoff.reset();
            client.later(PAUSE, this::step);
          } else {
            failed(listing, reply);
            client.later(backoff.next(), this::step);
          }
        });
  }

  private void read(Listing listing, JsonNode description) {
    List<ListedShard> page = description.path("Shards").valueStream().map(ListedShard::of).toList();
    String parent = listing.parent;
    if (parent != null && !page.stream().allMatch(shard -> parent.equals(shard.parent()))) {
      stopFiltering(); // The upstream ignores the filter.
      return;
    }
    for (ListedShard shard : page) {
      stream.found(shard);
      if (whole != null) {
        // Also a child that the filter found, whose page the whole listing may have passed.
        whole.shards.put(shard.id(), shard);
      }
    }
    listing.pages++;
    listing.lastShardId = description.path("LastEvaluatedShardId").textValue();
    if (listing.lastShardId != null) {
      return;
    }
    if (parent != null) {
      children = null;
      lineage.childrenListed(parent, listing.startedAt);
    } else {
      whole = null;
      pagesInWhole = listing.pages;
      listAfter(ROUTINE_LISTING);
      boolean enabling = description.path("StreamStatus").asText().equals("ENABLING");
      stream.listed(listing.shards, listing.startedAt, enabling || listing.shards.isEmpty());
    }
  }

  /** After a transient failure, the same page is asked for again. */
  private void failed(Listing listing, Reply reply) {
    if (listing.parent != null && !StreamsClient.isTransient(reply)) {
      stopFiltering();
      return;
    }
    client.reportFailure(reply);
    if (!StreamsClient.isTransient(reply)) {
      whole = null;
      listAfter(Duration.ZERO);
    }
    if (reply.is(ErrorType.RESOURCE_NOT_FOUND)) {
      stream.invalidateTable(); // It was deleted or re-created, which the cache now finds out.
    }
  }

  private void stopFiltering() {
    children = null;
    filterUsableAt = client.nanos() + RETRY_FILTER.toNanos();
  }
}
