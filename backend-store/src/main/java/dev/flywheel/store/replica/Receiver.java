package dev.flywheel.store.replica;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.ItemChange;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.protocol.table.KeySchema;
import dev.flywheel.protocol.table.Keys;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.Item;
import dev.flywheel.protocol.value.ItemLimits;
import dev.flywheel.protocol.value.ValueJson;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Replication;
import dev.flywheel.store.catalog.Replication.Member;
import dev.flywheel.store.catalog.Replication.State;
import dev.flywheel.store.catalog.StreamDefinition;
import dev.flywheel.store.catalog.Table;
import dev.flywheel.store.catalog.Version;
import dev.flywheel.store.disk.Keyspace;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.log.Versions;
import dev.flywheel.store.write.Target;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Applies the messages of other regions. */
final class Receiver {
  private record Incoming(Item key, @Nullable Item item, Version version) {}

  private final StoreParts parts;

  Receiver(StoreParts parts) {
    this.parts = parts;
  }

  Message.Answer receive(Message message) {
    String region = parts.ledger().latestCatalog().region();
    Member self = message.members().get(region);
    if (!message.to().equals(region) || self == null) {
      throw DynamoException.validation("The store at this address has --store-region " + region);
    }
    Table before = parts.ledger().latestCatalog().find(message.table());
    Table table = parts.editor().exclusively(catalog -> define(message, self, catalog));
    if (table == null) {
      SortedMap<String, Member> members =
          Membership.lastKnown(parts.ledger().latestCatalog(), message.group());
      members.put(region, self.in(State.GONE));
      return new Message.Answer("", members);
    }
    if (!table.equals(before)) {
      parts.announce(table.name());
    }
    Replication replication = table.definition().replication();
    return replication == null
        ? new Message.Answer("", message.members())
        : new Message.Answer(apply(message, table, replication), replication.members());
  }

  /** Creates or updates this region's replica. Null if it has none, and is not to have one. */
  private @Nullable Table define(Message message, Member self, Catalog catalog) {
    Table table = catalog.find(message.table());
    Replication known = table == null ? null : table.definition().replication();
    if (table != null && known != null && known.group().equals(message.group())) {
      boolean newSettings = !known.mergingSettings(message.settings()).equals(known);
      if (!newSettings && known.merging(message.members()).equals(known)) {
        return table;
      }
      return parts
          .editor()
          .alter(
              table.name(),
              draft -> {
                if (newSettings) {
                  SharedSettings.adopt(draft, known, message);
                }
                Membership.merge(draft, message.members());
              });
    }
    if (self.state().compareTo(State.DELETING) >= 0
        || Membership.hasLeft(catalog, message.group(), self)) {
      return null;
    }
    if (table != null) {
      throw DynamoException.validation("Another table of that name exists in " + catalog.region());
    }
    return parts
        .tables()
        .create(
            new Parameters(message.create()),
            draft -> {
              draft.enableStream(StreamDefinition.ViewType.NEW_AND_OLD_IMAGES);
              SharedSettings.setTimeToLive(draft, message.timeToLive());
              Membership.apply(self.overrides(), draft);
              // If the others count it as active, this store has lost it, and it must not be read
              // half full.
              Member filling =
                  self.state() == State.CREATING
                      ? self
                      : new Member(
                          Math.max(self.added() + 1, draft.stamp()),
                          State.CREATING,
                          self.overrides());
              draft.replication =
                  new Replication(
                          draft.newId(), message.group(), message.settings(), message.members())
                      .merging(Map.of(catalog.region(), filling));
            });
  }

  /** Makes the writes if they follow on from the sender's last, and returns its cursor. */
  private String apply(Message message, Table seen, Replication replication) {
    byte[] cursorKey =
        Keyspace.PROGRESS
            .of(replication.id())
            .value(new AttributeValue.S(message.source()))
            .bytes();
    byte[] stored = parts.ledger().latestRows().get(cursorKey);
    String cursor = stored == null ? "" : new String(stored, UTF_8);
    if (!cursor.equals(message.after()) || cursor.equals(message.through())) {
      return cursor;
    }
    Map<Item, Incoming> incoming = new LinkedHashMap<>();
    message.writes().stream()
        .map(write -> read(write, seen.key()))
        .forEach(one -> incoming.put(one.key, one));
    List<ItemChange> changes = new ArrayList<>();
    boolean applied =
        parts
            .writer()
            .write(
                catalog -> {
                  Table table = catalog.requireNamed(seen.name());
                  return isStill(table, replication)
                      ? incoming.keySet().stream().map(key -> Target.ofKey(table, key)).toList()
                      : List.of();
                },
                (targets, commit) -> {
                  if (!isStill(parts.ledger().latestCatalog().find(seen.name()), replication)) {
                    return false;
                  }
                  for (Target target : targets) {
                    Incoming write = requireNonNull(incoming.get(target.key()));
                    Version own =
                        Versions.of(parts.ledger().latestRows(), replication, target.rowKey());
                    if (own != null
                        ? write.version.beats(own)
                        : write.version.beats(Version.FIRST) || commit.read(target) == null) {
                      commit.addReplicated(target, write.item, write.version);
                      changes.add(
                          new ItemChange(seen.name(), write.key, ItemChange.Image.of(write.item)));
                    }
                  }
                  commit.batch().put(cursorKey, message.through().getBytes(UTF_8));
                  commit.write(false);
                  return true;
                });
    parts.ledger().synced().join();
    changes.forEach(parts.listener()::itemChanged);
    return applied ? message.through() : cursor;
  }

  private static boolean isStill(@Nullable Table table, Replication replication) {
    Replication now = table == null ? null : table.definition().replication();
    return now != null && now.id() == replication.id();
  }

  private static Incoming read(Message.Write write, KeySchema schema) {
    if (write.item() == null || !write.version().region().matches("[a-z0-9-]{0,64}")) {
      throw DynamoException.validation("A replicated write is malformed");
    }
    Item item = ItemLimits.check(ValueJson.readItem(write.item()));
    return new Incoming(Keys.ofItem(schema, item), write.deleted() ? null : item, write.version());
  }
}
