package dev.flywheel.app.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** A target's seeds and past findings, one to a line. */
final class Inputs {
  private Inputs() {}

  static List<byte[]> of(String target) {
    try (InputStream in = Inputs.class.getResourceAsStream("/fuzz/" + target + ".txt")) {
      return new String(in.readAllBytes(), ISO_8859_1)
          .lines()
          .map(line -> line.getBytes(ISO_8859_1))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
