package dev.flywheel.app.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replays the fuzzers' seeds and findings. Each target throws if its property does not hold. */
class FuzzInputsTest {
  @Test
  void requestsAndStatements(@TempDir Path folder) throws IOException {
    try (CachedStore store = new CachedStore(folder)) {
      Inputs.of("Cache").forEach(store::read);
      Inputs.of("Request").forEach(store::call);
      Inputs.of("Partiql").stream().map(PartiqlTarget::request).forEach(store::call);
    }
  }

  @Test
  void expressions() {
    assertThat(Inputs.of("Expression").stream().mapToInt(ExpressionTarget::evaluations).sum())
        .as("enough seeds are valid to start the fuzzer off")
        .isGreaterThanOrEqualTo(8);
  }

  @Test
  void signatures() {
    Inputs.of("Signature").forEach(SignatureTarget::fuzzerTestOneInput);
  }
}
