package dev.flywheel.protocol.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.protocol.Reply;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PiecesTest {
  @Test
  void theyHaveTheBytesAndTheChecksumOfTheWholeFromAnyOffset() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      byte[] whole = new byte[random.nextInt(5000)];
      random.nextBytes(whole);
      int[] cuts = random.ints(random.nextInt(6), 0, whole.length + 1).sorted().toArray();
      Pieces pieces = new Pieces(cuts.length + 1);
      for (int i = 0; i <= cuts.length; i++) {
        int from = i == 0 ? 0 : cuts[i - 1];
        int to = i == cuts.length ? whole.length : cuts[i];
        pieces.add(whole, from, to);
      }
      int offset = random.nextInt(whole.length + 1);
      ByteBuffer slice = ByteBuffer.allocate(random.nextInt(whole.length - offset + 1));

      pieces.copyTo(slice, offset);

      assertThat(pieces.join()).isEqualTo(whole);
      assertThat(pieces.crc32()).isEqualTo(Reply.crc32Of(whole));
      assertThat(slice.flip()).isEqualTo(ByteBuffer.wrap(whole, offset, slice.limit()));
    }
  }
}
