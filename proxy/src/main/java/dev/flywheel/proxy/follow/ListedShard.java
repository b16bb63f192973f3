package dev.flywheel.proxy.follow;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** A shard as DescribeStream lists it. */
record ListedShard(String id, @Nullable String parent, boolean closed) {
  static ListedShard of(JsonNode json) {
    return new ListedShard(
        json.path("ShardId").asText(),
        json.path("ParentShardId").textValue(),
        json.path("SequenceNumberRange").hasNonNull("EndingSequenceNumber"));
  }
}
