package dev.flywheel.store.scaling;

import static dev.flywheel.protocol.Operation.DELETE_SCALING_POLICY;
import static dev.flywheel.protocol.Operation.DELETE_TABLE;
import static dev.flywheel.protocol.Operation.DEREGISTER_SCALABLE_TARGET;
import static dev.flywheel.protocol.Operation.DESCRIBE_SCALABLE_TARGETS;
import static dev.flywheel.protocol.Operation.DESCRIBE_SCALING_ACTIVITIES;
import static dev.flywheel.protocol.Operation.DESCRIBE_SCALING_POLICIES;
import static dev.flywheel.protocol.Operation.PUT_SCALING_POLICY;
import static dev.flywheel.protocol.Operation.REGISTER_SCALABLE_TARGET;
import static dev.flywheel.protocol.Operation.UPDATE_TIME_TO_LIVE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.store.StoreTestBase;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each period is ended by hand. */
class ScalingTest extends StoreTestBase {
  private static final String TABLE =
      "ServiceNamespace:'dynamodb', ResourceId:'table/items', ScalableDimension:'dynamodb:table:WriteCapacityUnits'";
  private static final String INDEX =
      TABLE.replace("items", "items/index/byG").replace(":table:", ":index:");
  private static final String UNITS =
      "ProvisionedThroughput:{ReadCapacityUnits:1, WriteCapacityUnits:1}";

  private int writes;

  @BeforeEach
  void create() throws IOException {
    features.scalingPeriod = Duration.ofSeconds(1);
    db.restart();
    db.create(
        "items",
        "BillingMode:'PROVISIONED', "
            + UNITS
            + ","
            + INDEXED.replace("Projection:", UNITS + ", Projection:"));
  }

  @Test
  void capacityRisesAfterTwoPeriodsAndFallsAfterFifteen() {
    track(TABLE, "");
    track(INDEX, ", DisableScaleIn:true");
    assertThat(capacities()).as("moved into the range").containsExactly(5, 5);

    pass(1, 0);
    pass(1, 150);
    assertThat(capacities()).containsExactly(5, 5);
    pass(1, 150);
    assertThat(capacities()).containsExactly(215, 215);
    pass(14, 7);
    assertThat(capacities()).containsExactly(215, 215);
    pass(1, 7);
    assertThat(capacities()).containsExactly(10, 215);
    pass(2, 400);
    assertThat(capacities()).containsExactly(300, 300);

    assertThat(
            db.ok(DESCRIBE_SCALING_ACTIVITIES, "{" + TABLE + "}").findValuesAsText("Description"))
        .map(text -> text.replaceAll("\\D", ""))
        .containsExactly("300", "10", "215", "5");
  }

  @Test
  void aCooldownOrASuspensionHoldsItBack() {
    track(TABLE, ", ScaleOutCooldown:5");
    track(INDEX, "");
    db.ok(
        REGISTER_SCALABLE_TARGET,
        "{" + INDEX + ", SuspendedState:{DynamicScalingOutSuspended:true}}");

    pass(4, 14);
    assertThat(capacities()).containsExactly(5, 5);
    pass(1, 14);
    assertThat(capacities()).containsExactly(20, 5);
  }

  @Test
  void targetsAndPoliciesOutliveTheirTableUntilTheyAreRemoved() throws IOException {
    track(TABLE, "");
    db.ok(DELETE_TABLE, "{TableName:'items'}");
    db.restart();

    assertThat(db.ok(DESCRIBE_SCALING_POLICIES, "{" + TABLE + "}").findValuesAsText("PolicyName"))
        .containsExactly("track");
    db.ok(DELETE_SCALING_POLICY, "{" + TABLE + ", PolicyName:'track'}");
    assertThat(
            db.ok(DESCRIBE_SCALABLE_TARGETS, "{ServiceNamespace:'dynamodb'}")
                .findValuesAsText("MaxCapacity"))
        .containsExactly("300");
    db.ok(DEREGISTER_SCALABLE_TARGET, "{" + TABLE + "}");
    assertThat(db.error(DEREGISTER_SCALABLE_TARGET, "{" + TABLE + "}"))
        .startsWith("ObjectNotFound");
    assertThat(db.error(REGISTER_SCALABLE_TARGET, "{" + TABLE + ", MinCapacity:1, MaxCapacity:2}"))
        .contains("does not exist");
  }

  @Test
  void wrongSettingsAreRefused() {
    assertThat(db.error(PUT_SCALING_POLICY, policy(TABLE, ""))).startsWith("ObjectNotFound");
    assertThat(db.error(REGISTER_SCALABLE_TARGET, "{" + TABLE + ", MinCapacity:3, MaxCapacity:2}"))
        .contains("no less");
    track(TABLE, "");
    assertThat(db.error(PUT_SCALING_POLICY, policy(TABLE, "").replace("70", "95")))
        .contains("from 20 to 90");
    assertThat(
            db.error(
                PUT_SCALING_POLICY, policy(TABLE, "").replace("DynamoDBWrite", "DynamoDBRead")))
        .contains("DynamoDBWriteCapacityUtilization");
    assertThat(db.error(PUT_SCALING_POLICY, policy(TABLE, "").replace("'track'", "'second'")))
        .contains("Only one");
  }

  private void track(String target, String more) {
    db.ok(REGISTER_SCALABLE_TARGET, "{" + target + ", MinCapacity:5, MaxCapacity:300}");
    db.ok(PUT_SCALING_POLICY, policy(target, more));
  }

  private static String policy(String target, String more) {
    return "{"
        + target
        + ", PolicyName:'track', PolicyType:'TargetTrackingScaling', TargetTrackingScalingPolicyConfiguration:{TargetValue:70,"
        + " PredefinedMetricSpecification:{PredefinedMetricType:'DynamoDBWriteCapacityUtilization'}"
        + more
        + "}}";
  }

  /**
   * Each period also makes an item expire. That is swept after the scaler's turn, and so shows that
   * it has had it.
   */
  private void pass(int periods, int units) {
    if (writes == 0) {
      db.create("marks", "");
      db.ok(
          UPDATE_TIME_TO_LIVE,
          "{TableName:'marks', TimeToLiveSpecification:{AttributeName:'t', Enabled:true}}");
    }
    for (int i = 0; i < periods; i++) {
      if (units > 0) {
        db.put(
            "items",
            "k" + writes,
            0,
            "g:{N:'1'}, pad:{S:'" + "x".repeat(units * 1024 - 1000) + "'}");
      }
      writes++;
      for (int second : List.of(1, 0)) {
        db.put("marks", "m", 0, "t:{N:'" + (db.epochSecond() - 1 + second) + "'}");
        db.advance(Duration.ofSeconds(second));
        eventually(() -> assertThat(db.get("marks", "m", 0).isMissingNode()).isTrue());
      }
    }
  }

  private List<Integer> capacities() {
    return db.describe("items").findValues("WriteCapacityUnits").stream()
        .map(JsonNode::asInt)
        .toList();
  }
}
