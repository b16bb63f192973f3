package dev.flywheel.store.bucket;

import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.store.job.AwsClients;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * Buckets on an S3 server. Each object passes through a temporary file, so that a transfer can be
 * retried.
 */
public final class S3Buckets implements Buckets {
  private final S3Client client;

  public S3Buckets(URI endpoint, String region) {
    // The bucket goes in the path, so that no caller's name for it can choose the host. Servers
    // other than AWS lack the newer checksums.
    client =
        AwsClients.to(endpoint, region, S3Client.builder())
            .forcePathStyle(true)
            .crossRegionAccessEnabled(false)
            .disableS3ExpressSessionAuth(true)
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .build();
  }

  @Override
  public void check(String bucket, String prefix) {
    Buckets.checkName(bucket);
    if (List.of(prefix.split("/", -1)).contains("..")) {
      throw DynamoException.validation(
          "No part of a prefix may be .., which some servers take to lead outside the bucket");
    }
  }

  @Override
  public List<String> list(String bucket, String prefix, int limit) throws IOException {
    try {
      // A key that ends in a slash only stands for a folder.
      List<String> keys =
          client
              .listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix))
              .contents()
              .stream()
              .map(S3Object::key)
              .filter(key -> !key.endsWith("/"))
              .limit(limit + 1L)
              .sorted()
              .toList();
      if (keys.size() > limit) {
        throw BucketException.tooMany(limit);
      }
      return keys;
    } catch (SdkException e) {
      throw failure(bucket, e);
    }
  }

  @Override
  public InputStream read(String bucket, String key) throws IOException {
    Path file = Files.createTempFile("flywheel-import", null);
    try {
      client.getObject(
          get -> get.bucket(bucket).key(key),
          (response, body) -> {
            try (OutputStream out = Files.newOutputStream(file)) {
              return body.transferTo(out);
            } catch (IOException broken) {
              throw RetryableException.create(broken.toString(), broken);
            }
          });
      return Files.newInputStream(file);
    } catch (SdkException e) {
      throw failure(bucket, e);
    } finally {
      Files.delete(file); // An open stream keeps its bytes.
    }
  }

  @Override
  public void write(String bucket, String key, Content content) throws IOException {
    Path file = Files.createTempFile("flywheel-export", null);
    try {
      try (OutputStream out = Files.newOutputStream(file)) {
        content.writeTo(out);
      }
      client.putObject(put -> put.bucket(bucket).key(key), file);
    } catch (SdkException e) {
      throw failure(bucket, e);
    } finally {
      Files.delete(file);
    }
  }

  @Override
  public void close() {
    client.close();
  }

  private static BucketException failure(String bucket, SdkException cause) {
    if (cause instanceof NoSuchBucketException) {
      return BucketException.noSuchBucket(bucket);
    }
    String code =
        cause instanceof AwsServiceException refused ? refused.awsErrorDetails().errorCode() : null;
    return new BucketException(
        "S3" + Objects.requireNonNullElse(code, "Unavailable"), String.valueOf(cause.getMessage()));
  }
}
