package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.value.AttributeValue;
import dev.flywheel.protocol.value.AttributeValue.L;
import dev.flywheel.protocol.value.AttributeValue.M;
import dev.flywheel.protocol.value.Item;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The parts of an item that a read returns. Two are equal if they list the same paths. */
public final class Projection {
  private final List<DocumentPath> paths;
  private final PathTree tree;

  /** Throws {@link DynamoException} if two paths overlap or conflict. */
  public Projection(List<DocumentPath> paths) {
    this.paths = List.copyOf(paths);
    this.tree = PathTree.of(paths);
  }

  public List<DocumentPath> paths() {
    return paths;
  }

  /** The top-level attributes in which the paths start. */
  public Set<String> attributes() {
    return Collections.unmodifiableSet(tree.entries.keySet());
  }

  PathTree tree() {
    return tree;
  }

  /** What the item has at the paths, which may be nothing. */
  public Item apply(Item item) {
    return new Item(pickEntries(tree, item.attributes()));
  }

  private static Map<String, AttributeValue> pickEntries(
      PathTree tree, Map<String, AttributeValue> entries) {
    Map<String, AttributeValue> picked = new LinkedHashMap<>();
    // The item sets the cost, since AttributesToGet can be of any length.
    entries.forEach(
        (name, value) -> {
          PathTree branch = tree.entries.get(name);
          AttributeValue part = branch == null ? null : pick(branch, value);
          if (part != null) {
            picked.put(name, part);
          }
        });
    return picked;
  }

  private static @Nullable AttributeValue pick(PathTree tree, AttributeValue value) {
    if (tree.isLeaf()) {
      return value;
    }
    if (value instanceof M map) {
      Map<String, AttributeValue> picked = pickEntries(tree, map.entries());
      return picked.isEmpty() ? null : new M(picked);
    }
    List<AttributeValue> picked = new ArrayList<>();
    if (value instanceof L list) {
      tree.elements
          .headMap(list.elements().size())
          .forEach(
              (index, branch) -> {
                AttributeValue part = pick(branch, list.elements().get(index));
                if (part != null) {
                  picked.add(part);
                }
              });
    }
    return picked.isEmpty() ? null : new L(picked);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Projection that && paths.equals(that.paths);
  }

  @Override
  public int hashCode() {
    return paths.hashCode();
  }
}
