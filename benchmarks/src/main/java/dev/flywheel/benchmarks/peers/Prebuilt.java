package dev.flywheel.benchmarks.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * One request for each key, shuffled, in a file, so that a client under load only copies bytes.
 * Each follows a line that gives its length.
 */
record Prebuilt(Path file, int count) {
  static Prebuilt write(Path folder, int keys, IntFunction<byte[]> requests) throws IOException {
    List<Integer> order = new ArrayList<>(IntStream.range(0, keys).boxed().toList());
    Collections.shuffle(order, new Random(1));
    Path file = Files.createTempFile(folder, "requests", null);
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 20)) {
      for (int key : order) {
        byte[] request = requests.apply(key);
        out.write((request.length + "\n").getBytes(US_ASCII));
        out.write(request);
      }
    }
    return new Prebuilt(file, keys);
  }
}
