/**
 * Follows tables' streams, so that writes which go around the proxy invalidate its cache. A record
 * is applied within a second of the stream offering it, or else the stream's lag shows the delay.
 *
 * <p>{@code StreamFollower} keeps a {@code FollowedTable} for each table in use. While that holds
 * the stream's lease, it has a {@code FollowedStream}, in which a {@code ShardFinder} lists the
 * shards and a {@code ShardReader} polls each open one. All of them run on one {@code Timeline}.
 *
 * <p>A <i>gap</i> is a run of records that cannot be read, or not soon. The follower then goes on
 * from the shard's end, and invalidates the whole table.
 */
package dev.flywheel.proxy.follow;
