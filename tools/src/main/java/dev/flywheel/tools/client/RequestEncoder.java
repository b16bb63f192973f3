package dev.flywheel.tools.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.flywheel.protocol.Operation;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.UUID;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** Turns a call into HTTP bytes, with the headers that the Java SDK sends. Not thread-safe. */
public final class RequestEncoder {
  private static final AwsV4HttpSigner SIGNER = AwsV4HttpSigner.create();
  private static final String USER_AGENT =
      "flywheel-raw-client/1.0 md/io#sync md/http#Socket ua/2.1 api/DynamoDB#2012-08-10"
          + " lang/java#17 md/OpenJDK_64-Bit_Server_VM md/en_US m/D,N,b,e";

  private final Endpoint endpoint;

  // Nobody verifies a dummy signature, so one head serves an operation until its date grows old.
  private final Map<Operation, String> dummyHeads = new EnumMap<>(Operation.class);
  private long dummyHeadsSince = System.nanoTime();

  public RequestEncoder(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  public byte[] encode(Operation operation, byte[] body) {
    return encode(operation, body, "");
  }

  /** Adds lines to the head, which the signature does not cover. */
  byte[] encode(Operation operation, byte[] body, String headers) {
    String head = endpoint.hasDummyCredentials() ? dummyHead(operation) : head(operation, body);
    byte[] start =
        (head + headers + "Content-Length: " + body.length + "\r\n\r\n").getBytes(ISO_8859_1);
    byte[] request = Arrays.copyOf(start, start.length + body.length);
    System.arraycopy(body, 0, request, start.length, body.length);
    return request;
  }

  private String dummyHead(Operation operation) {
    if (System.nanoTime() - dummyHeadsSince > MINUTES.toNanos(1)) {
      dummyHeads.clear();
      dummyHeadsSince = System.nanoTime();
    }
    return dummyHeads.computeIfAbsent(operation, unused -> head(operation, new byte[0]));
  }

  private String head(Operation operation, byte[] body) {
    SdkHttpRequest unsigned =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.POST)
            .uri(endpoint.uri())
            .encodedPath("/")
            .putHeader("amz-sdk-invocation-id", UUID.randomUUID().toString())
            .putHeader("amz-sdk-request", "attempt=1; max=4")
            .putHeader("Content-Type", "application/x-amz-json-1.0")
            .putHeader("User-Agent", USER_AGENT)
            .putHeader("X-Amz-Target", operation.target())
            .build();
    StringBuilder head = new StringBuilder("POST / HTTP/1.1\r\n");
    SIGNER
        .sign(
            signing ->
                signing
                    .identity(endpoint.credentials().resolveCredentials())
                    .request(unsigned)
                    .payload(ContentStreamProvider.fromByteArrayUnsafe(body))
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "dynamodb")
                    .putProperty(AwsV4HttpSigner.REGION_NAME, endpoint.region()))
        .request()
        .forEachHeader(
            (name, values) -> head.append(name).append(": ").append(values.get(0)).append("\r\n"));
    return head.toString();
  }
}
