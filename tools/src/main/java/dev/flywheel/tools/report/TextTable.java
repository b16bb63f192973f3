package dev.flywheel.tools.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An indented table for the terminal: labels on the left, and cells aligned right. */
public final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();

  public void row(String label, List<String> cells) {
    rows.add(Stream.concat(Stream.of(label), cells.stream()).toList());
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < row.size(); column++) {
        String cell = row.get(column);
        String padding = " ".repeat(width(column) - cell.length());
        line.append(column == 0 ? "  " + cell + padding : "   " + padding + cell);
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }

  private int width(int column) {
    return rows.stream()
        .mapToInt(row -> column < row.size() ? row.get(column).length() : 0)
        .max()
        .orElse(0);
  }
}
