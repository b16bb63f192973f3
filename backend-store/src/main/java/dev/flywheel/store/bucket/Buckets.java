package dev.flywheel.store.bucket;

import dev.flywheel.protocol.error.DynamoException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** Objects, by bucket and key. */
public interface Buckets extends AutoCloseable {
  /** Writes an object's bytes. */
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Throws {@link DynamoException} unless keys with this prefix can lie in this bucket. */
  void check(String bucket, String prefix);

  /** The keys that start with the prefix, in order. It fails if there are more than the limit. */
  List<String> list(String bucket, String prefix, int limit) throws IOException;

  /** A failure to read the stream is the object's own fault, and not the network's. */
  InputStream read(String bucket, String key) throws IOException;

  /** The object appears whole or not at all. */
  void write(String bucket, String key, Content content) throws IOException;

  @Override
  void close();

  /** DynamoDB's own rule, which admits no slash and no name made of dots. */
  static void checkName(String bucket) {
    if (!bucket.matches("[a-zA-Z0-9][\\w.-]{0,253}[a-zA-Z0-9]")) {
      throw DynamoException.validation(
          "S3Bucket must be 2 to 255 letters, digits and . - _, and start and end with a letter or a digit");
    }
  }
}
