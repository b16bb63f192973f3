package dev.flywheel.proxy.wiring;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A file in the state folder that is named for a running member, which holds its lock. The system
 * frees the lock only when the process ends. So a later member that gets it knows the owner is
 * dead. The file is empty, unless its member may have taken writes before the fleet had heard of
 * it.
 */
final class MemberFile implements AutoCloseable {
  private static final String PREFIX = "fleet-member-";

  /** Those of this process, which would lose a lock if it so much as opened and closed its file. */
  private static final Set<String> OURS = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel channel;
  private final List<Path> stale = new ArrayList<>();
  private boolean kept;

  MemberFile(StateDir state, long member, boolean writesUnheard) throws IOException {
    String name = PREFIX + HexFormat.of().toHexDigits(member);
    path = state.prepare(name);
    OURS.add(name);
    // It gets its name only when it is locked, or a member that starts just now would take it for
    // dead.
    Path draft = path.resolveSibling(name + ".new");
    channel = FileChannel.open(draft, CREATE_NEW, WRITE);
    channel.lock();
    channel.write(ByteBuffer.allocate(writesUnheard ? 1 : 0));
    Files.move(draft, path);
  }

  /** The members that have died in this folder. */
  Set<Long> predecessors() throws IOException {
    Set<Long> dead = new HashSet<>();
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(
            requireNonNull(path.getParent()), PREFIX + "[0-9a-f]".repeat(16))) {
      for (Path file : files) {
        String name = file.getFileName().toString();
        if (!OURS.contains(name) && isUnlocked(file)) {
          stale.add(file);
          dead.add(HexFormat.fromHexDigitsToLong(name.substring(PREFIX.length())));
        }
      }
    }
    return dead;
  }

  /** Whether one of the {@link #predecessors} may have taken writes that nobody has heard of. */
  boolean followsUnheardWrites() {
    return stale.stream().anyMatch(file -> file.toFile().length() > 0);
  }

  /** The others have heard of this member, and all that it had to say of its predecessors. */
  void joined() {
    stale.forEach(file -> file.toFile().delete());
    try {
      channel.truncate(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Leaves the file for a successor, as a crash would. */
  void keep() {
    kept = true;
  }

  @Override
  public void close() throws IOException {
    if (!kept) {
      Files.deleteIfExists(path);
    }
    channel.close();
    OURS.remove(path.getFileName().toString());
  }

  private static synchronized boolean isUnlocked(Path file) throws IOException {
    try (FileChannel other = FileChannel.open(file, WRITE)) {
      return other.tryLock() != null;
    } catch (NoSuchFileException removedByAnother) {
      return false;
    }
  }
}
