package dev.flywheel.benchmarks.peers;

import java.util.List;

/** An SVG with one panel of bars for each finding, on linear scales that start at zero. */
final class BarPlot {
  private static final int WIDTH = 760;
  private static final int MARGIN = 24;
  private static final int BARS_START = 210;
  private static final int LONGEST_BAR = 450;
  private static final int ROW_HEIGHT = 28;

  private BarPlot() {}

  static String draw(List<Finding> findings, String caption) {
    StringBuilder shapes = new StringBuilder();
    int y = 8;
    for (Finding finding : findings) {
      y = panel(shapes, finding, y);
    }
    shapes.append(text(MARGIN, y + 18, "note", caption));
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d">
        <style>
        text { font: 14px system-ui, sans-serif; fill: #1c2430 }
        .title { font-size: 15px; font-weight: 600 }
        .note { font-size: 12px; fill: #5d6878 }
        .name { text-anchor: end }
        </style>
        <rect width="100%%" height="100%%" rx="8" fill="#fff"/>
        %3$s</svg>
        """
        .formatted(WIDTH, y + 36, shapes);
  }

  private static int panel(StringBuilder shapes, Finding finding, int top) {
    Quantity quantity = finding.headline();
    shapes.append(text(MARGIN, top + 26, "title", finding.title()));
    shapes.append(text(MARGIN, top + 44, "note", quantity.heading()));
    double largest =
        finding.rows().stream().mapToDouble(row -> row.median(quantity)).max().orElse(1);
    int y = top + 52;
    for (Row row : finding.rows()) {
      double value = row.median(quantity);
      int length = Math.max(1, (int) Math.round(LONGEST_BAR * value / largest));
      String colour = row.name().startsWith("Flywheel") ? "#0f9d7a" : "#a9b2c0";
      shapes.append(text(BARS_START - 12, y + 15, "name", row.name()));
      shapes.append(
          "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"20\" rx=\"2\" fill=\"%s\"/>\n"
              .formatted(BARS_START, y, length, colour));
      shapes.append(text(BARS_START + length + 8, y + 15, "value", quantity.format(value)));
      y += ROW_HEIGHT;
    }
    return y + 4;
  }

  private static String text(int x, int y, String style, String content) {
    String escaped = content.replace("&", "&amp;").replace("<", "&lt;");
    return "<text x=\"%d\" y=\"%d\" class=\"%s\">%s</text>\n".formatted(x, y, style, escaped);
  }
}
