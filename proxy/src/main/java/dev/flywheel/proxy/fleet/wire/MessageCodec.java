package dev.flywheel.proxy.fleet.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.cache.peer.Notice;
import dev.flywheel.proxy.fleet.wire.Message.Flag;
import dev.flywheel.proxy.fleet.wire.Message.SilentMember;
import dev.flywheel.proxy.fleet.wire.Message.Snapshot;
import dev.flywheel.proxy.fleet.wire.Message.Status;
import dev.flywheel.proxy.fleet.wire.Message.Switch;
import io.vertx.core.buffer.Buffer;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A message's bytes: a version, then its fields in order, with a count before each list. */
public final class MessageCodec {
  private static final byte VERSION = 1;
  private static final int HAS_STATUS = 0x40;
  private static final int HAS_SNAPSHOT = 0x20;
  private static final long MAX_MILLIS = Duration.ofDays(365).toMillis();

  /** A kind's code is its place here. Switches travel in snapshots. */
  private static final List<Notice.Kind> KINDS =
      List.of(
          Notice.Kind.INVALIDATE,
          Notice.Kind.UNCERTAIN,
          Notice.Kind.REDEFINE,
          Notice.Kind.SCHEMA,
          Notice.Kind.WRITE);

  private MessageCodec() {}

  public static byte[] encode(Message message) {
    Status status = message.status();
    Snapshot snapshot = message.snapshot();
    int bits = (status == null ? 0 : HAS_STATUS) | (snapshot == null ? 0 : HAS_SNAPSHOT);
    for (Flag flag : message.flags()) {
      bits |= bit(flag);
    }
    Buffer out = Buffer.buffer(128).appendByte(VERSION).appendByte((byte) bits);
    out.appendLong(message.sender()).appendLong(message.number()).appendLong(message.after());
    writeAll(out, message.notices(), notice -> write(out, notice));
    if (status != null) {
      write(out, status);
    }
    if (snapshot != null) {
      write(out, snapshot);
    }
    return out.getBytes();
  }

  /** Null if the bytes are malformed, or of another version. */
  public static @Nullable Message decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      require(in.get() == VERSION);
      int bits = in.get();
      Set<Flag> flags = EnumSet.allOf(Flag.class);
      flags.removeIf(flag -> (bits & bit(flag)) == 0);
      require((bits & ~(HAS_STATUS | HAS_SNAPSHOT)) >>> Flag.values().length == 0);
      Message message =
          new Message(
              in.getLong(),
              in.getLong(),
              in.getLong(),
              flags,
              readAll(in, () -> notice(in)),
              (bits & HAS_STATUS) == 0 ? null : status(in),
              (bits & HAS_SNAPSHOT) == 0 ? null : snapshot(in));
      require(!in.hasRemaining() && message.after() >= 0 && message.number() > message.after());
      return message;
    } catch (BufferUnderflowException | IllegalArgumentException malformed) {
      return null;
    }
  }

  private static void write(Buffer out, Notice notice) {
    out.appendByte((byte) KINDS.indexOf(notice.kind()));
    out.appendLong(notice.scope()).appendLong(notice.table());
    if (notice.kind() != Notice.Kind.INVALIDATE) {
      out.appendLong(notice.argument());
    }
  }

  private static Notice notice(ByteBuffer in) {
    int code = in.get();
    require(code >= 0 && code < KINDS.size());
    Notice.Kind kind = KINDS.get(code);
    return new Notice(
        kind,
        in.getLong(),
        in.getLong(),
        switch (kind) {
          case INVALIDATE -> 0;
          case UNCERTAIN -> millis(in);
          default -> in.getLong();
        });
  }

  private static void write(Buffer out, Status status) {
    writeAll(out, status.writes(), out::appendLong);
    writeAll(out, status.bids(), out::appendLong);
    writeAll(out, status.leases(), out::appendLong);
    writeAll(
        out,
        status.positions().entrySet(),
        position -> {
          byte[] text = position.getValue().getBytes(UTF_8);
          out.appendLong(position.getKey()).appendInt(text.length).appendBytes(text);
        });
  }

  private static Status status(ByteBuffer in) {
    Status status = new Status(ids(in), ids(in), ids(in), new HashMap<>());
    for (Map.Entry<Long, String> position : readAll(in, () -> Map.entry(in.getLong(), text(in)))) {
      status.positions().put(position.getKey(), position.getValue());
    }
    return status;
  }

  private static void write(Buffer out, Snapshot snapshot) {
    writeAll(out, snapshot.uncertain(), notice -> write(out, notice));
    writeAll(
        out,
        snapshot.switches(),
        s ->
            out.appendLong(s.scope()).appendLong(s.version()).appendByte((byte) (s.off() ? 1 : 0)));
    writeAll(
        out,
        snapshot.silentMembers(),
        silent -> {
          out.appendLong(silent.member()).appendLong(silent.silentMillis());
          writeAll(out, silent.writes(), out::appendLong);
        });
    writeAll(out, snapshot.departed(), out::appendLong);
  }

  private static Snapshot snapshot(ByteBuffer in) {
    return new Snapshot(
        readAll(in, () -> notice(in)),
        readAll(in, () -> new Switch(in.getLong(), in.getLong(), in.get() != 0)),
        readAll(in, () -> new SilentMember(in.getLong(), millis(in), ids(in))),
        ids(in));
  }

  private static <T> void writeAll(Buffer out, Collection<T> values, Consumer<T> writer) {
    out.appendInt(values.size());
    values.forEach(writer);
  }

  private static <T> List<T> readAll(ByteBuffer in, Supplier<T> reader) {
    List<T> values = new ArrayList<>();
    for (int left = count(in); left > 0; left--) {
      values.add(reader.get());
    }
    return values;
  }

  private static Set<Long> ids(ByteBuffer in) {
    return Set.copyOf(readAll(in, in::getLong));
  }

  private static String text(ByteBuffer in) {
    byte[] text = new byte[count(in)];
    in.get(text);
    return new String(text, UTF_8);
  }

  private static int count(ByteBuffer in) {
    int count = in.getInt();
    require(count >= 0 && count <= in.remaining());
    return count;
  }

  private static long millis(ByteBuffer in) {
    long millis = in.getLong();
    require(millis >= 0 && millis <= MAX_MILLIS);
    return millis;
  }

  private static int bit(Flag flag) {
    return switch (flag) {
      case HELLO -> 1;
      case NEEDS_SNAPSHOT -> 2;
      case LEAVING -> 4;
    };
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException();
    }
  }
}
