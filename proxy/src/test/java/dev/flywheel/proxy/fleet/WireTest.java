package dev.flywheel.proxy.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Notice.Kind;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WireTest {
  private static final Message FULL =
      new Message(
          -7,
          9,
          8,
          EnumSet.allOf(Message.Flag.class),
          List.of(
              new Notice(Kind.INVALIDATE, -1, 2, 0),
              new Notice(Kind.UNCERTAIN, 3, 2, 60_000),
              new Notice(Kind.REDEFINE, 2, 2, 0),
              new Notice(Kind.SCHEMA, 4, 2, Long.MIN_VALUE)),
          new Message.Status(Set.of(2L), Set.of(5L), Set.of(6L, 7L), Map.of(8L, "é")),
          new Message.Briefing(
              List.of(new Notice(Kind.UNCERTAIN, 3, 2, 1)),
              List.of(new Message.Switch(2, 11, true)),
              List.of(new Message.Absentee(12, 950, Set.of(2L))),
              Set.of(13L)));

  @Test
  void aMessageSurvivesTheTrip() {
    assertThat(Wire.decode(Wire.encode(FULL))).isEqualTo(FULL);
  }

  @Test
  void sizesAreAsDocumented() {
    List<Notice> kill = FULL.notices().subList(0, 1);
    Message.Status idle = new Message.Status(Set.of(), Set.of(), Set.of(), Map.of());
    assertThat(Wire.encode(new Message(1, 2, 1, Set.of(), kill, null, null))).hasSize(30 + 17);
    assertThat(Wire.encode(new Message(1, 2, 1, Set.of(), List.of(), idle, null))).hasSize(46);
  }

  @Test
  void aMessageOfAnyOtherLengthIsMalformed() {
    byte[] bytes = Wire.encode(FULL);
    for (int length = 0; length < bytes.length + 10; length++) {
      if (length != bytes.length) {
        assertThat(Wire.decode(Arrays.copyOf(bytes, length))).isNull();
      }
    }
  }

  @Test
  void damageIsRefusedOrReadButNeverThrown() {
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] bytes = Wire.encode(FULL);
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      refused += Wire.decode(bytes) == null ? 1 : 0;
    }
    assertThat(refused).isBetween(1000, 19_000);
  }
}
