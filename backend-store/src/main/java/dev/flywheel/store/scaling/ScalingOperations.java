package dev.flywheel.store.scaling;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.error.DynamoException;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.protocol.request.Parameters;
import dev.flywheel.store.catalog.Arns;
import dev.flywheel.store.catalog.Catalog;
import dev.flywheel.store.catalog.Resource;
import dev.flywheel.store.job.StoreParts;
import dev.flywheel.store.scaling.ScalableTarget.Policy;
import dev.flywheel.store.scaling.ScalableTarget.Suspended;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** The operations of Application Auto Scaling that change something. */
public final class ScalingOperations {
  private static final String CONFIGURATION = "TargetTrackingScalingPolicyConfiguration";
  private static final String ROLE =
      "arn:aws:iam::"
          + Arns.ACCOUNT
          + ":role/aws-service-role/dynamodb.application-autoscaling.amazonaws.com/AWSServiceRoleForApplicationAutoScaling_DynamoDBTable";

  private final StoreParts parts;

  public ScalingOperations(StoreParts parts) {
    this.parts = parts;
  }

  /** Makes a target, or changes those of its settings that are given. */
  public ObjectNode register(Parameters request) {
    Dimension dimension = Dimension.read(request);
    return parts
        .editor()
        .exclusively(
            catalog -> {
              Optional<Resource> found = ScalableTarget.find(catalog, dimension);
              ScalableTarget old =
                  found
                      .map(ScalableTarget.KIND::stateOf)
                      .orElse(
                          new ScalableTarget(
                              dimension,
                              0,
                              0,
                              ROLE,
                              parts.clock().millis(),
                              new Suspended(false, false, false),
                              null,
                              List.of()));
              ScalableTarget target = changed(old, request);
              if (dimension.capacityIn(catalog) == 0) {
                throw DynamoException.validation(
                    "Validation failed for scalable target. Reason: "
                        + dimension.resourceId()
                        + " does not exist, or is not provisioned");
              }
              found.ifPresent(
                  resource ->
                      parts
                          .editor()
                          .update(resource.id(), now -> ScalableTarget.KIND.with(now, target)));
              Resource resource =
                  found.orElseGet(
                      () -> parts.editor().add(id -> ScalableTarget.KIND.create(id, target)));
              target.scale(
                  parts,
                  resource,
                  dimension.capacityIn(catalog),
                  "the capacity was outside the target's minimum and maximum");
              return Json.object();
            });
  }

  public ObjectNode deregister(Parameters request) {
    Dimension dimension = Dimension.read(request);
    return parts
        .editor()
        .exclusively(
            catalog -> {
              parts.editor().remove(require(catalog, dimension).id());
              return Json.object();
            });
  }

  public ObjectNode putPolicy(Parameters request) {
    Dimension dimension = Dimension.read(request);
    String name = request.requiredText("PolicyName", 1, 256);
    request.require("PolicyType", CONFIGURATION);
    request.oneOf("PolicyType", "TargetTrackingScaling");
    request.check();
    Parameters tracking = request.structure(CONFIGURATION);
    Parameters metric = tracking.structure("PredefinedMetricSpecification");
    metric.require("PredefinedMetricType");
    metric.oneOf("PredefinedMetricType", "DynamoDB" + dimension.verb() + "CapacityUtilization");
    double percent = tracking.json().path("TargetValue").doubleValue();
    tracking.constrain("TargetValue", percent >= 20 && percent <= 90, "be from 20 to 90");
    long outCooldown = tracking.number("ScaleOutCooldown", 0, Integer.MAX_VALUE, 0);
    long inCooldown = tracking.number("ScaleInCooldown", 0, Integer.MAX_VALUE, 0);
    boolean disableScaleIn = tracking.flag("DisableScaleIn", false);
    request.check();
    return parts
        .editor()
        .exclusively(
            catalog -> {
              Resource resource = require(catalog, dimension);
              ScalableTarget target = ScalableTarget.KIND.stateOf(resource);
              Policy old = target.policy();
              if (old != null && !old.name().equals(name)) {
                throw DynamoException.validation(
                    "Only one TargetTrackingScaling policy for a given metric specification is allowed.");
              }
              String arn =
                  old != null
                      ? old.arn()
                      : Arns.prefix("autoscaling", catalog.region())
                          + "scalingPolicy:"
                          + UUID.randomUUID()
                          + ":resource/dynamodb/"
                          + dimension.resourceId()
                          + ":policyName/"
                          + name;
              Policy policy =
                  new Policy(
                      name,
                      arn,
                      old != null ? old.createdAt() : parts.clock().millis(),
                      percent,
                      outCooldown,
                      inCooldown,
                      disableScaleIn);
              parts
                  .editor()
                  .update(
                      resource.id(),
                      now -> ScalableTarget.KIND.with(now, target.withPolicy(policy)));
              return Json.object().put("PolicyARN", arn).set("Alarms", Json.array());
            });
  }

  public ObjectNode deletePolicy(Parameters request) {
    String name = request.requiredText("PolicyName", 1, 1600);
    Dimension dimension = Dimension.read(request);
    return parts
        .editor()
        .exclusively(
            catalog -> {
              Resource resource = require(catalog, dimension);
              ScalableTarget target = ScalableTarget.KIND.stateOf(resource);
              if (target.policy() == null || !target.policy().name().equals(name)) {
                throw new DynamoException(
                    ErrorType.OBJECT_NOT_FOUND, "No scaling policy found with the name " + name);
              }
              parts
                  .editor()
                  .update(
                      resource.id(), now -> ScalableTarget.KIND.with(now, target.withPolicy(null)));
              return Json.object();
            });
  }

  private static ScalableTarget changed(ScalableTarget old, Parameters request) {
    long min = request.number("MinCapacity", 1, Integer.MAX_VALUE, old.min());
    long max = request.number("MaxCapacity", 1, Integer.MAX_VALUE, old.max());
    String role = Objects.requireNonNullElse(request.text("RoleARN", 1, 1600), old.role());
    Parameters state = request.structure("SuspendedState");
    Suspended suspended =
        new Suspended(
            state.flag("DynamicScalingInSuspended", old.suspended().in()),
            state.flag("DynamicScalingOutSuspended", old.suspended().out()),
            state.flag("ScheduledScalingSuspended", old.suspended().scheduled()));
    request.check();
    if (min == 0 || max < min) {
      throw DynamoException.validation(
          "A scalable target needs a MinCapacity, and a MaxCapacity that is no less");
    }
    return new ScalableTarget(
        old.dimension(),
        min,
        max,
        role,
        old.createdAt(),
        suspended,
        old.policy(),
        old.activities());
  }

  private static Resource require(Catalog catalog, Dimension dimension) {
    return ScalableTarget.find(catalog, dimension)
        .orElseThrow(
            () ->
                new DynamoException(
                    ErrorType.OBJECT_NOT_FOUND,
                    "No scalable target registered for service namespace: dynamodb, resource ID: "
                        + dimension.resourceId()
                        + ", scalable dimension: "
                        + dimension.name()));
  }
}
