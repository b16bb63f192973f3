package dev.flywheel.store.bucket;

import static java.util.Objects.requireNonNull;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.value.Utf8;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** Each bucket is a folder, and each object a file in it. No link inside a bucket is followed. */
public final class FolderBuckets implements Buckets {
  private static final String PARTIAL = ".flywheel-partial";

  private final Path root;

  public FolderBuckets(Path root) {
    this.root = root;
  }

  @Override
  public void check(String bucket, String prefix) {
    Buckets.checkName(bucket);
    if (prefix.startsWith("/")
        || prefix.contains("//")
        || prefix.chars().anyMatch(Character::isISOControl)
        || Stream.of(prefix.split("/", -1))
            .anyMatch(part -> part.equals(".") || part.equals("..") || Utf8.length(part) > 255)) {
      throw DynamoException.validation(
          "A bucket is a folder here, so a prefix must be a path inside it: no leading slash, and no part that is empty, . or ..");
    }
  }

  @Override
  public List<String> list(String bucket, String prefix, int limit) throws IOException {
    Path top = resolve(bucket, "");
    if (!Files.isDirectory(top)) {
      throw BucketException.noSuchBucket(
          bucket + ", which is to be a folder in " + root.toAbsolutePath().normalize());
    }
    Path start = resolve(bucket, prefix.substring(0, prefix.lastIndexOf('/') + 1));
    if (!Files.isDirectory(start)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(start)) {
      List<String> keys =
          files
              .filter(
                  file ->
                      Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
                          || Files.isSymbolicLink(file))
              .map(file -> top.relativize(file).toString())
              .filter(key -> key.startsWith(prefix) && !key.endsWith(PARTIAL))
              .limit(limit + 1L)
              .sorted()
              .toList();
      if (keys.size() > limit) {
        throw BucketException.tooMany(limit);
      }
      return keys;
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public InputStream read(String bucket, String key) throws IOException {
    return Files.newInputStream(resolve(bucket, key), LinkOption.NOFOLLOW_LINKS);
  }

  /** It makes the bucket too, as there is no other call that would. */
  @Override
  public void write(String bucket, String key, Content content) throws IOException {
    Path file = resolve(bucket, key);
    Path partial = resolve(bucket, key + PARTIAL);
    Path folder = Files.createDirectories(requireNonNull(file.getParent()));
    try {
      try (OutputStream out = Files.newOutputStream(partial)) {
        content.writeTo(out);
      }
      force(partial);
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
      force(folder);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  @Override
  public void close() {}

  private Path resolve(String bucket, String key) throws IOException {
    Path path = root;
    for (String part : (bucket + "/" + key).split("/", -1)) {
      try {
        path = path.resolve(part);
      } catch (InvalidPathException e) {
        throw new BucketException(
            "S3InvalidKey", "The name " + key + " cannot be a file's in this locale");
      }
      if (Files.isSymbolicLink(path)) {
        throw new BucketException(
            "S3AccessDenied",
            root.relativize(path) + " is a link, which could lead outside the bucket");
      }
    }
    return path;
  }

  private static void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }
}
