package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.value.AttributeType;
import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.L;
import dev.flywheel.protocol.value.AttributeValue.Scalar;
import dev.flywheel.protocol.value.AttributeValue.ScalarSet;
import dev.flywheel.protocol.value.Item;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an update does at one path. */
public sealed interface UpdateAction {
  DocumentPath path();

  /** The path's new value, or null to remove it. Operands always read the item as it was. */
  @Nullable AttributeValue apply(@Nullable AttributeValue current, Item old);

  /** Whether it gives a missing attribute a value. */
  default boolean creates() {
    return this instanceof Assign || this instanceof Add;
  }

  /** SET. */
  record Assign(DocumentPath path, Operand value) implements UpdateAction {
    @Override
    public AttributeValue apply(@Nullable AttributeValue current, Item old) {
      return value.require(old);
    }
  }

  /** REMOVE. */
  record Remove(DocumentPath path) implements UpdateAction {
    @Override
    public @Nullable AttributeValue apply(@Nullable AttributeValue current, Item old) {
      return null;
    }
  }

  /** ADD, to a number or a set. Only {@code AttributeUpdates} can add to a list. */
  record Add(DocumentPath path, AttributeValue value) implements UpdateAction {
    @Override
    public AttributeValue apply(@Nullable AttributeValue current, Item old) {
      if (current == null) {
        return value;
      }
      if (current instanceof ScalarSet set) {
        Set<Scalar> members = new LinkedHashSet<>(set.members());
        members.addAll(membersFor(set, value));
        return new ScalarSet(set.type(), members);
      }
      Operand addend = new Operand.Literal(value);
      return current instanceof L
          ? new Operand.ListAppend(path, addend).evaluate(old)
          : new Operand.Sum(path, false, addend).evaluate(old);
    }
  }

  /** DELETE, from a set. A set left empty is removed. */
  record Delete(DocumentPath path, AttributeValue value) implements UpdateAction {
    @Override
    public @Nullable AttributeValue apply(@Nullable AttributeValue current, Item old) {
      if (current == null) {
        return null;
      }
      if (!(current instanceof ScalarSet set)) {
        throw Update.wrongOperandType();
      }
      Set<Scalar> members = new LinkedHashSet<>(set.members());
      members.removeAll(membersFor(set, value));
      return members.isEmpty() ? null : new ScalarSet(set.type(), members);
    }
  }

  /** An ADD or a DELETE of {@code AttributeUpdates}, which has its own words for a wrong type. */
  record Legacy(UpdateAction action, AttributeType type) implements UpdateAction {
    @Override
    public DocumentPath path() {
      return action.path();
    }

    @Override
    public boolean creates() {
      return action.creates();
    }

    @Override
    public @Nullable AttributeValue apply(@Nullable AttributeValue current, Item old) {
      if (current != null && current.type() != type) {
        throw DynamoException.invalidParameter("Type mismatch for attribute to update");
      }
      return action.apply(current, old);
    }
  }

  private static Set<Scalar> membersFor(ScalarSet set, AttributeValue operand) {
    if (operand instanceof ScalarSet other && other.type() == set.type()) {
      return other.members();
    }
    throw Update.wrongOperandType();
  }
}
