package dev.flywheel.store.bucket;

import java.io.IOException;

/** A failure that ends an export or an import, with the code that its description gives. */
public final class BucketException extends IOException {
  private static final long serialVersionUID = 1;

  private final String code;

  public BucketException(String code, String message) {
    super(message);
    this.code = code;
  }

  /** The code of any failure to read or write. */
  public static String codeOf(IOException failure) {
    return failure instanceof BucketException known ? known.code : "InternalServerError";
  }

  static BucketException noSuchBucket(String bucket) {
    return new BucketException("S3NoSuchBucket", "The specified bucket does not exist: " + bucket);
  }

  static BucketException tooMany(int limit) {
    return new BucketException(
        "LimitExceeded", "There are more than " + limit + " objects under the prefix");
  }
}
