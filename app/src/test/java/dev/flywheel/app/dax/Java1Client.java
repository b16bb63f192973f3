package dev.flywheel.app.dax;

import com.amazon.dax.client.dynamodbv2.AmazonDaxClientBuilder;
import com.amazonaws.AmazonServiceException;
import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.BasicAWSCredentials;
import com.amazonaws.services.dynamodbv2.AmazonDynamoDB;
import com.amazonaws.services.dynamodbv2.model.TransactionCanceledException;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;

/** The DAX client for version 1 of the Java SDK. */
final class Java1Client implements DaxClient {
  private static final String MODEL = TransactionCanceledException.class.getPackageName();

  /** The SDK's own fields are named as on the wire, but for their first letter and NULL. */
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .visibility(PropertyAccessor.ALL, Visibility.NONE)
          .visibility(PropertyAccessor.FIELD, Visibility.ANY)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(
                  JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .propertyNamingStrategy(
              new PropertyNamingStrategies.UpperCamelCaseStrategy() {
                @Override
                public String translate(String field) {
                  return field.equals("nULLValue") ? "NULL" : super.translate(field);
                }
              })
          .annotationIntrospector(
              new NopAnnotationIntrospector() {
                @Override
                public boolean hasIgnoreMarker(AnnotatedMember member) {
                  return !member.getDeclaringClass().getPackageName().equals(MODEL);
                }
              })
          .build();

  private final AmazonDynamoDB client;

  Java1Client(URI url, String id, String secret) {
    AmazonDaxClientBuilder builder = AmazonDaxClientBuilder.standard();
    builder.withRegion("us-east-1").withEndpointConfiguration(url.toString());
    builder.withCredentials(new AWSStaticCredentialsProvider(new BasicAWSCredentials(id, secret)));
    client = builder.build();
  }

  @Override
  public ObjectNode call(String operation, ObjectNode request) {
    try {
      Class<?> type = Class.forName(MODEL + "." + operation + "Request");
      String method = Character.toLowerCase(operation.charAt(0)) + operation.substring(1);
      Object result =
          AmazonDynamoDB.class
              .getMethod(method, type)
              .invoke(client, MAPPER.treeToValue(request, type));
      return Json.parseObject(MAPPER.writeValueAsBytes(result));
    } catch (InvocationTargetException thrown) {
      Throwable cause = thrown.getCause();
      ObjectNode error =
          Json.object()
              .put(
                  "__type",
                  cause instanceof AmazonServiceException refused
                      ? refused.getErrorCode()
                      : cause.getClass().getName())
              .put("message", cause.getMessage());
      return cause instanceof TransactionCanceledException cancelled
          ? Json.parseObject(
              Json.bytes(
                  error.set(
                      "CancellationReasons",
                      MAPPER.valueToTree(cancelled.getCancellationReasons()))))
          : error;
    } catch (ReflectiveOperationException | IOException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    client.shutdown();
  }
}
