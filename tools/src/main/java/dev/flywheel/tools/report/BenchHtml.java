package dev.flywheel.tools.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** A bench's JSON as one page that needs no other file and no network. */
public final class BenchHtml {
  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

  private BenchHtml() {}

  public static String of(JsonNode report) throws IOException {
    return page(
        report,
        resource(UPLOT + "uPlot.min.css"),
        resource(UPLOT + "uPlot.iife.min.js"),
        resource("bench.js"));
  }

  /** The page for a bench of access patterns, which has tables and no plots. */
  public static String ofPatterns(JsonNode report) throws IOException {
    return page(new PatternReport(report).toJson(), "", "", resource("patterns.js"));
  }

  private static String page(JsonNode data, String libraryStyle, String library, String script)
      throws IOException {
    return """
        <!doctype html>
        <html lang="en">
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>Flywheel bench</title>
        <style>%s
        %s</style>
        <main></main>
        <script type="application/json" id="report">%s</script>
        <script>%s</script>
        <script>%s</script>
        <script>%s</script>
        </html>
        """
        .formatted(
            libraryStyle,
            resource("bench.css"),
            // No text in the data, such as an error's name, can then end its element.
            data.toString().replace("<", "\\u003c"),
            library,
            resource("page.js"),
            script);
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = Objects.requireNonNull(BenchHtml.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
