package dev.flywheel.proxy.dax;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.json.JsonBytes;
import dev.flywheel.proxy.dax.codec.AttributeList;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The attribute lists whose ids have been handed out. Clients keep an id for ever, so its list is
 * on disk first, and is never forgotten.
 *
 * <p>Each line of the file is a list's names as a JSON array. Ids are not stored but derived, so a
 * damaged line can lose a list, and cannot give an id another meaning.
 */
public final class AttributeLists {
  static final int MAX_LISTS = 65_536;
  static final int MAX_BYTES = 16 << 20;

  /**
   * A key that is limited to some tables may add one part in so many, so that it cannot shut out
   * the others.
   */
  private static final int TENANT_PARTS = 8;

  private static final int LONG_BYTES = 2048;
  private static final System.Logger LOG = System.getLogger(AttributeLists.class.getName());

  private final Path file;
  private final Executor disk;

  /** The lines of the file, which take far less heap than lists of strings would. */
  private final Map<Long, byte[]> lines = new ConcurrentHashMap<>();

  // Written on the disk's thread.
  private volatile long bytes;
  private volatile boolean hasLongList;
  private final Map<String, Double> sharesAdded = new HashMap<>();
  private boolean refusedBefore;

  private AttributeLists(Path file, Executor disk) {
    this.file = file;
    this.disk = disk;
  }

  /**
   * Reads the file, or makes it, for its owner alone.
   *
   * @param disk one thread, on which the file is written
   */
  public static AttributeLists open(Path file, Executor disk) throws IOException {
    AttributeLists lists = new AttributeLists(file, disk);
    lists.append(new byte[0]);
    int damaged = 0;
    try (BufferedReader in =
        new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      for (String line; (line = in.readLine()) != null; ) {
        try {
          if (!line.isBlank()) {
            AttributeList list = AttributeList.of(namesIn(line.getBytes(UTF_8)));
            lists.remember(list.id(), lineOf(list));
          }
        } catch (UncheckedIOException cutOff) {
          damaged++;
        }
      }
    }
    if (damaged > 0) {
      LOG.log(Level.WARNING, "Skipped {0} damaged lines of {1}.", damaged, file);
    }
    return lists;
  }

  /** From 0 to 1, by whichever limit is nearer. */
  double shareUsed() {
    return shareOf(lines.size(), bytes);
  }

  /** Whether a short call can stand for much work, by naming a list. */
  boolean hasLongList() {
    return hasLongList;
  }

  /** Throws {@link DynamoException} if the id was never handed out here. */
  List<String> namesOf(long id) {
    if (id == AttributeList.EMPTY.id()) {
      return List.of();
    }
    byte[] line = lines.get(id);
    if (line == null) {
      throw DynamoException.validation(
          "This proxy does not know the attribute list "
              + id
              + ". The client had it from another server, or the proxy has lost its"
              + " --state-dir. Make a new DAX client.");
    }
    return namesIn(line);
  }

  /**
   * Completes when all are on disk, or with a {@link DynamoException} if they cannot be.
   *
   * @param tenant as in {@link DaxGate.Pass}
   */
  CompletableFuture<?> store(Collection<AttributeList> lists, @Nullable String tenant) {
    return lists.stream().allMatch(this::has)
        ? completedFuture(null)
        : CompletableFuture.runAsync(() -> add(lists, tenant), disk);
  }

  private boolean has(AttributeList list) {
    return list.names().isEmpty() || Arrays.equals(lines.get(list.id()), lineOf(list));
  }

  private void add(Collection<AttributeList> lists, @Nullable String tenant) {
    Map<Long, byte[]> added = new HashMap<>();
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (AttributeList list : lists) {
      if (has(list)) {
        continue;
      }
      byte[] line = lineOf(list);
      if (lines.containsKey(list.id()) || added.put(list.id(), line) != null) {
        throw DynamoException.validation(
            "Two sets of attribute names have the same id. Use HTTP for this item.");
      }
      // The break comes first, so that a line that a crash cut off spoils no other.
      text.write('\n');
      text.writeBytes(line);
    }
    if (shareOf(lines.size() + added.size(), bytes + text.size()) > 1) {
      throw refusal("this proxy has as many as it can keep");
    }
    double share = shareOf(added.size(), text.size());
    if (tenant != null && sharesAdded.getOrDefault(tenant, 0.0) + share > 1.0 / TENANT_PARTS) {
      throw refusal("the access key " + tenant + " has added as many as it may");
    }
    try {
      append(text.toByteArray());
    } catch (IOException e) {
      throw refusal("this proxy cannot write its --state-dir");
    }
    added.forEach(this::remember);
    if (tenant != null) {
      sharesAdded.merge(tenant, share, Double::sum);
    }
    refusedBefore = false;
  }

  private DynamoException refusal(String why) {
    String message = "DAX needs a new list of attribute names, and " + why + ".";
    if (!refusedBefore) {
      LOG.log(Level.ERROR, "{0} The lists are in {1}.", message, file);
    }
    refusedBefore = true;
    return DynamoException.validation(message);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes it.
  private void remember(long id, byte[] line) {
    if (lines.putIfAbsent(id, line) == null) {
      bytes += line.length + 1;
      if (line.length > LONG_BYTES) {
        hasLongList = true;
      }
    }
  }

  /** A new file's folder is synced too, or a power cut could lose the file. */
  private void append(byte[] text) throws IOException {
    boolean isNew = Files.notExists(file);
    try (FileChannel out =
        FileChannel.open(
            file,
            Set.of(CREATE, WRITE, APPEND),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
      Channels.newOutputStream(out).write(text);
      out.force(false);
    }
    if (isNew) {
      try (FileChannel folder = FileChannel.open(file.toAbsolutePath().getParent(), READ)) {
        folder.force(true);
      }
    }
  }

  private static double shareOf(int lists, long length) {
    return Math.max((double) lists / MAX_LISTS, (double) length / MAX_BYTES);
  }

  private static byte[] lineOf(AttributeList list) {
    JsonBytes line = new JsonBytes(128).append('[');
    list.names().forEach(name -> line.comma().string(name));
    return line.append(']').toBytes();
  }

  private static List<String> namesIn(byte[] line) {
    return Json.parse(line, 0, line.length).valueStream().map(JsonNode::asText).toList();
  }
}
