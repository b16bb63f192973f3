package dev.flywheel.protocol.expression;

import dev.flywheel.protocol.error.DynamoException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Document paths merged by their common steps. No path may lie within another. */
final class PathTree {
  final Map<String, PathTree> entries = new LinkedHashMap<>();
  final SortedMap<Integer, PathTree> elements = new TreeMap<>();

  /** The position, among the paths given, of the first that reaches this node. */
  final int source;

  private PathTree(int source) {
    this.source = source;
  }

  /** Throws {@link DynamoException} if two paths overlap or conflict. */
  static PathTree of(List<DocumentPath> paths) {
    PathTree root = new PathTree(0);
    for (int i = 0; i < paths.size(); i++) {
      root.add(paths, i);
    }
    return root;
  }

  boolean isLeaf() {
    return entries.isEmpty() && elements.isEmpty();
  }

  private void add(List<DocumentPath> paths, int position) {
    DocumentPath path = paths.get(position);
    PathTree node = this;
    for (DocumentPath.Step step : path.steps()) {
      boolean intoList = step instanceof DocumentPath.Position;
      if (!(intoList ? node.entries : node.elements).isEmpty()) {
        throw clash("conflict", paths.get(node.source), path);
      }
      node =
          step instanceof DocumentPath.Position at
              ? node.elements.computeIfAbsent(at.index(), index -> new PathTree(position))
              : node.entries.computeIfAbsent(step.toString(), name -> new PathTree(position));
      if (node.source != position && node.isLeaf()) {
        break;
      }
    }
    if (node.source != position) {
      throw clash("overlap", paths.get(node.source), path);
    }
  }

  private static DynamoException clash(String kind, DocumentPath one, DocumentPath two) {
    return DynamoException.validation(
        "Two document paths %s with each other; must remove or rewrite one of these paths; path one: %s, path two: %s"
            .formatted(kind, one, two));
  }
}
