package dev.flywheel.benchmarks.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;

/** Gives each request the next key, by writing its number over the digits of the first key's. */
final class KeyNumber implements Variation {
  private static final int DIGITS = 7;

  /** For requests of each length, how far the number's end lies from their own. */
  private final Map<Integer, Integer> distancesFromEnd = new HashMap<>();

  private final IntSupplier numbers;

  /** For requests that are laid out as these are, which name key 0. */
  KeyNumber(List<byte[]> requests, IntSupplier numbers) {
    this.numbers = numbers;
    String first = Dataset.partition(0);
    for (byte[] request : requests) {
      int end = new String(request, US_ASCII).indexOf(first) + first.length();
      distancesFromEnd.put(request.length, request.length - end);
    }
  }

  @Override
  public void apply(ByteBuffer request) {
    int end = request.limit() - requireNonNull(distancesFromEnd.get(request.remaining()));
    Variation.writeDigits(request, end, DIGITS, numbers.getAsInt());
  }
}
