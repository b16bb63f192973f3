package dev.flywheel.store.scaling;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.job.Listing;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** DescribeScalableTargets, DescribeScalingPolicies and DescribeScalingActivities. */
public final class ScalingDescriptions {
  private static final int PAGE = 50;

  private ScalingDescriptions() {}

  public static ObjectNode targets(Parameters request, Catalog catalog) {
    return page(
        request,
        matching(request, request.texts("ResourceIds", 0, PAGE), catalog),
        "ScalableTargets",
        target -> {
          ObjectNode json =
              target
                  .dimension()
                  .toJson()
                  .put("MinCapacity", target.min())
                  .put("MaxCapacity", target.max())
                  .put("RoleARN", target.role())
                  .put("CreationTime", Listing.seconds(target.createdAt()));
          json.putObject("SuspendedState")
              .put("DynamicScalingInSuspended", target.suspended().in())
              .put("DynamicScalingOutSuspended", target.suspended().out())
              .put("ScheduledScalingSuspended", target.suspended().scheduled());
          return json;
        });
  }

  public static ObjectNode policies(Parameters request, Catalog catalog) {
    List<String> names = request.texts("PolicyNames", 0, PAGE);
    Stream<Resource> found =
        matching(request, resourceIdIn(request), catalog)
            .filter(
                resource -> {
                  ScalableTarget.Policy policy = ScalableTarget.KIND.stateOf(resource).policy();
                  return policy != null && (names.isEmpty() || names.contains(policy.name()));
                });
    return page(
        request,
        found,
        "ScalingPolicies",
        target -> {
          ScalableTarget.Policy policy = requireNonNull(target.policy());
          ObjectNode json =
              target
                  .dimension()
                  .toJson()
                  .put("PolicyARN", policy.arn())
                  .put("PolicyName", policy.name())
                  .put("PolicyType", "TargetTrackingScaling")
                  .put("CreationTime", Listing.seconds(policy.createdAt()));
          json.putObject("TargetTrackingScalingPolicyConfiguration")
              .put("TargetValue", policy.percent())
              .put("ScaleOutCooldown", policy.outCooldownSeconds())
              .put("ScaleInCooldown", policy.inCooldownSeconds())
              .put("DisableScaleIn", policy.disableScaleIn())
              .putObject("PredefinedMetricSpecification")
              .put(
                  "PredefinedMetricType",
                  "DynamoDB" + target.dimension().verb() + "CapacityUtilization");
          return json.set("Alarms", Json.array());
        });
  }

  /** The newest come first. */
  public static ObjectNode activities(Parameters request, Catalog catalog) {
    List<Map.Entry<Long, JsonNode>> all = new ArrayList<>();
    matching(request, resourceIdIn(request), catalog)
        .map(ScalableTarget.KIND::stateOf)
        .forEach(
            target -> {
              for (ScalableTarget.Activity activity : target.activities()) {
                String capacity =
                    target.dimension().verb().toLowerCase(Locale.ROOT)
                        + " capacity units to "
                        + activity.to()
                        + ".";
                ObjectNode json =
                    target
                        .dimension()
                        .toJson()
                        .put("ActivityId", activity.id())
                        .put("Description", "Setting " + capacity)
                        .put("Cause", activity.cause())
                        .put("StartTime", Listing.seconds(activity.at()))
                        .put("EndTime", Listing.seconds(activity.at()))
                        .put("StatusCode", "Successful")
                        .put("StatusMessage", "Successfully set " + capacity);
                // The low bits tell apart those of one millisecond.
                all.add(
                    Map.entry(
                        Long.MAX_VALUE - (activity.at() << 20) - (all.size() & 0xfffff), json));
              }
            });
    all.sort(Map.Entry.comparingByKey());
    return Listing.page(
        request,
        request.number("MaxResults", 1, PAGE, PAGE),
        all,
        "ScalingActivities",
        Function.identity());
  }

  private static List<String> resourceIdIn(Parameters request) {
    return Stream.ofNullable(request.text("ResourceId", 1, 1600)).toList();
  }

  private static Stream<Resource> matching(
      Parameters request, List<String> resourceIds, Catalog catalog) {
    Dimension.requireNamespace(request);
    String name = request.text("ScalableDimension");
    return ScalableTarget.KIND
        .in(catalog)
        .filter(
            resource -> {
              Dimension dimension = ScalableTarget.KIND.stateOf(resource).dimension();
              return (resourceIds.isEmpty() || resourceIds.contains(dimension.resourceId()))
                  && (name == null || name.equals(dimension.name()));
            });
  }

  private static ObjectNode page(
      Parameters request,
      Stream<Resource> targets,
      String field,
      Function<ScalableTarget, JsonNode> render) {
    return Listing.page(
        request,
        request.number("MaxResults", 1, PAGE, PAGE),
        targets,
        field,
        resource -> render.apply(ScalableTarget.KIND.stateOf(resource)));
  }
}
