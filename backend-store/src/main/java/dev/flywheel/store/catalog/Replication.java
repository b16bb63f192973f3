package dev.flywheel.store.catalog;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one replica knows of its global table. Replicas pass this on to each other, and merge it in
 * a way that gives all of them the same, in whatever order they hear.
 *
 * @param id owns this replica's versions, its log of changes and its peers' cursors
 * @param group the same in all replicas, and in no other table
 * @param settings of the latest change to each part of the settings that they share, if it has
 *     changed since the table became global
 * @param members by region, this one included
 */
public record Replication(
    int id, String group, SortedMap<String, Version> settings, SortedMap<String, Member> members) {
  /** The part of the settings that holds the billing mode and the table's write capacity. */
  public static final String CAPACITY = "capacity";

  public static final String TIME_TO_LIVE = "timeToLive";

  /** A replica only ever moves on through these. */
  public enum State {
    CREATING,
    ACTIVE,
    DELETING,
    GONE
  }

  /**
   * A replica's own settings, as they were given from another region.
   *
   * @param readUnits 0 if none were given
   */
  public record Overrides(long stamp, long readUnits, @Nullable String tableClass) {
    public static final Overrides NONE = new Overrides(0, 0, null);
  }

  /**
   * One region's replica.
   *
   * @param added the stamp at which it was asked for, which tells it from an earlier one there
   */
  public record Member(long added, State state, Overrides overrides) {
    public Member in(State next) {
      return new Member(added, next, overrides);
    }

    public Member merge(Member other) {
      if (added != other.added) {
        return added > other.added ? this : other;
      }
      return new Member(
          added,
          state.compareTo(other.state) > 0 ? state : other.state,
          overrides.stamp >= other.overrides.stamp ? overrides : other.overrides);
    }
  }

  public State stateOf(String region) {
    Member member = members.get(region);
    return member == null ? State.GONE : member.state;
  }

  /** The replicas that exist, apart from that of this region. */
  public SortedMap<String, Member> others(String region) {
    SortedMap<String, Member> others = new TreeMap<>(members);
    others.remove(region);
    others.values().removeIf(member -> member.state == State.GONE);
    return others;
  }

  /** Whether a replica is being added or removed. */
  public boolean changing() {
    return members.values().stream()
        .anyMatch(member -> member.state == State.CREATING || member.state == State.DELETING);
  }

  public Replication merging(Map<String, Member> news) {
    SortedMap<String, Member> merged = new TreeMap<>(members);
    news.forEach((region, member) -> merged.merge(region, member, Member::merge));
    return new Replication(id, group, settings, merged);
  }

  public Replication mergingSettings(Map<String, Version> news) {
    SortedMap<String, Version> merged = new TreeMap<>(settings);
    news.forEach(
        (part, version) ->
            merged.merge(part, version, (one, other) -> one.beats(other) ? one : other));
    return new Replication(id, group, merged, members);
  }

  public Version versionOf(String part) {
    return settings.getOrDefault(part, Version.FIRST);
  }

  /** The part of the settings that says whether an index exists, and what it holds. */
  public static String indexPart(String indexName) {
    return "index/" + indexName;
  }

  public static String indexCapacityPart(String indexName) {
    return indexPart(indexName) + "/capacity";
  }
}
