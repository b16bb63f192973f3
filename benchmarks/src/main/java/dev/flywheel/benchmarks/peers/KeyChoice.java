package dev.flywheel.benchmarks.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Gives each batch a new choice of distinct keys, by writing over the last three digits of each.
 */
final class KeyChoice implements Variation {
  private static final int DIGITS = 3;

  private final int[] distancesFromEnd;
  private final int[] keys = IntStream.range(0, Dataset.KEYS).toArray();
  private final SplittableRandom random = new SplittableRandom(1);

  /**
   * For requests that are laid out as this one is.
   *
   * @param prefix what stands before those digits in each key
   */
  KeyChoice(byte[] request, String prefix) {
    distancesFromEnd =
        Pattern.compile(Pattern.quote(prefix))
            .matcher(new String(request, US_ASCII))
            .results()
            .mapToInt(key -> request.length - key.end())
            .toArray();
  }

  @Override
  public void apply(ByteBuffer request) {
    for (int i = 0; i < distancesFromEnd.length; i++) {
      int other = random.nextInt(i, keys.length);
      int key = keys[other];
      keys[other] = keys[i];
      keys[i] = key;
      Variation.writeDigits(request, request.limit() - distancesFromEnd[i] + DIGITS, DIGITS, key);
    }
  }
}
