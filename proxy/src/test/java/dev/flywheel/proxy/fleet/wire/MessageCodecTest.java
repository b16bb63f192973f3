package dev.flywheel.proxy.fleet.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.cache.peer.Notice.Kind;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MessageCodecTest {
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
          new Message.Snapshot(
              List.of(new Notice(Kind.UNCERTAIN, 3, 2, 1)),
              List.of(new Message.Switch(2, 11, true)),
              List.of(new Message.SilentMember(12, 950, Set.of(2L))),
              Set.of(13L)));

  @Test
  void aMessageSurvivesTheTrip() {
    assertThat(MessageCodec.decode(MessageCodec.encode(FULL))).isEqualTo(FULL);
  }

  /** Members of different releases share a fleet during a deploy. */
  @Test
  void theBytesOfVersionOneKeepTheirMeaning() {
    String hex =
        """
        0167fffffffffffffff9000000000000000900000000000000080000000400ffffffffffffffff0000000000
        0000020100000000000000030000000000000002000000000000ea6002000000000000000200000000000000
        0200000000000000000300000000000000040000000000000002800000000000000000000001000000000000
        0002000000010000000000000005000000020000000000000006000000000000000700000001000000000000
        000800000002c3a9000000010100000000000000030000000000000002000000000000000100000001000000
        0000000002000000000000000b0100000001000000000000000c00000000000003b600000001000000000000
        000200000001000000000000000d
        """;
    assertThat(MessageCodec.decode(HexFormat.of().parseHex(hex.replace("\n", "")))).isEqualTo(FULL);
  }

  @Test
  void sizesAreAsDocumented() {
    List<Notice> invalidation = FULL.notices().subList(0, 1);
    Message.Status idle = new Message.Status(Set.of(), Set.of(), Set.of(), Map.of());
    assertThat(MessageCodec.encode(new Message(1, 2, 1, Set.of(), invalidation, null, null)))
        .hasSize(30 + 17);
    assertThat(MessageCodec.encode(new Message(1, 2, 1, Set.of(), List.of(), idle, null)))
        .hasSize(46);
  }

  @Test
  void aMessageOfAnyOtherLengthIsMalformed() {
    byte[] bytes = MessageCodec.encode(FULL);
    for (int length = 0; length < bytes.length + 10; length++) {
      if (length != bytes.length) {
        assertThat(MessageCodec.decode(Arrays.copyOf(bytes, length))).isNull();
      }
    }
  }

  @Test
  void damageIsRefusedOrReadButNeverThrown() {
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] bytes = MessageCodec.encode(FULL);
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      refused += MessageCodec.decode(bytes) == null ? 1 : 0;
    }
    assertThat(refused).isBetween(1000, 19_000);
  }
}
