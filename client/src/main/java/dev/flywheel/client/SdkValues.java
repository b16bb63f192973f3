package dev.flywheel.client;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.SdkField;
import software.amazon.awssdk.core.SdkPojo;
import software.amazon.awssdk.core.util.SdkAutoConstructList;
import software.amazon.awssdk.core.util.SdkAutoConstructMap;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbRequest;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbResponse;
import software.amazon.awssdk.utils.builder.Buildable;
import software.amazon.awssdk.utils.builder.ToCopyableBuilder;

/** Makes the SDK's requests and responses safe to keep, and weighs them. */
final class SdkValues {
  private SdkValues() {}

  /**
   * A copy that shares no array with the original, or the original itself if it holds none. All
   * else in the SDK's objects is immutable, but the "unsafe" methods of {@link SdkBytes} let a
   * caller write to a binary value.
   */
  @SuppressWarnings("unchecked") // Each copy is of its original's type.
  static <T extends SdkPojo> T unshared(T pojo) {
    Object copy = copyOfBinaries(pojo);
    return copy == null ? pojo : (T) copy;
  }

  /**
   * The SDK leaves the reply's stream in the response, and its headers in lists that can change.
   */
  static DynamoDbResponse withFixedHead(DynamoDbResponse response) {
    SdkHttpResponse head = HttpHeads.fixed(response.sdkHttpResponse());
    return (DynamoDbResponse) response.toBuilder().sdkHttpResponse(head).build();
  }

  /** A copy with a change to its own settings. */
  static DynamoDbRequest overridden(
      DynamoDbRequest request, Consumer<AwsRequestOverrideConfiguration.Builder> change) {
    AwsRequestOverrideConfiguration.Builder own =
        request
            .overrideConfiguration()
            .map(AwsRequestOverrideConfiguration::toBuilder)
            .orElseGet(AwsRequestOverrideConfiguration::builder);
    change.accept(own);
    return (DynamoDbRequest) request.toBuilder().overrideConfiguration(own.build()).build();
  }

  /** An estimate, for a JVM with compressed references. */
  static long heapBytes(@Nullable Object value) {
    if (value instanceof String text) {
      return 44 + (text.chars().allMatch(c -> c <= 0xff) ? 1L : 2L) * text.length();
    }
    if (value instanceof SdkBytes bytes) {
      return 36L + bytes.asByteArrayUnsafe().length;
    }
    long size = 0;
    if (value instanceof SdkPojo pojo) {
      size = 16 + 4L * pojo.sdkFields().size();
      for (SdkField<?> field : pojo.sdkFields()) {
        size += heapBytes(field.getValueOrDefault(pojo));
      }
    } else if (value instanceof List<?> list && !(list instanceof SdkAutoConstructList)) {
      size = 104;
      for (Object element : list) {
        size += 6 + heapBytes(element);
      }
    } else if (value instanceof Map<?, ?> map && !(map instanceof SdkAutoConstructMap)) {
      size = 200;
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        size += 48 + heapBytes(entry.getKey()) + heapBytes(entry.getValue());
      }
    }
    return size;
  }

  /** Null if the value holds no binary. */
  private static @Nullable Object copyOfBinaries(@Nullable Object value) {
    if (value instanceof SdkBytes bytes) {
      return SdkBytes.fromByteArrayUnsafe(bytes.asByteArray());
    }
    if (value instanceof AttributeValue attribute
        && (attribute.type() == AttributeValue.Type.S
            || attribute.type() == AttributeValue.Type.N)) {
      return null; // Most are these, so their other fields are not looked at.
    }
    if (value instanceof SdkPojo pojo) {
      return copyOfFields(pojo);
    }
    if (value instanceof List<?> list) {
      return copyOfElements(list);
    }
    return value instanceof Map<?, ?> map ? copyOfEntries(map) : null;
  }

  private static @Nullable Object copyOfFields(SdkPojo pojo) {
    Buildable builder = null;
    for (SdkField<?> field : pojo.sdkFields()) {
      Object copy = copyOfBinaries(field.getValueOrDefault(pojo));
      if (copy != null) {
        builder = builder != null ? builder : ((ToCopyableBuilder<?, ?>) pojo).toBuilder();
        field.set(builder, copy);
      }
    }
    return builder == null ? null : builder.build();
  }

  private static @Nullable List<Object> copyOfElements(List<?> list) {
    List<Object> copies = null;
    for (int i = 0; i < list.size(); i++) {
      Object copy = copyOfBinaries(list.get(i));
      if (copy != null) {
        copies = copies != null ? copies : new ArrayList<>(list);
        copies.set(i, copy);
      }
    }
    return copies;
  }

  private static @Nullable Map<Object, Object> copyOfEntries(Map<?, ?> map) {
    Map<Object, Object> copies = null;
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      Object copy = copyOfBinaries(entry.getValue());
      if (copy != null) {
        copies = copies != null ? copies : new LinkedHashMap<>(map);
        copies.put(entry.getKey(), copy);
      }
    }
    return copies;
  }
}
