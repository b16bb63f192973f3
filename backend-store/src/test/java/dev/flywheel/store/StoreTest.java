package dev.flywheel.store;

import static dev.flywheel.protocol.Operation.BATCH_EXECUTE_STATEMENT;
import static dev.flywheel.protocol.Operation.BATCH_GET_ITEM;
import static dev.flywheel.protocol.Operation.BATCH_WRITE_ITEM;
import static dev.flywheel.protocol.Operation.CREATE_TABLE;
import static dev.flywheel.protocol.Operation.DESCRIBE_STREAM;
import static dev.flywheel.protocol.Operation.EXECUTE_STATEMENT;
import static dev.flywheel.protocol.Operation.GET_ITEM;
import static dev.flywheel.protocol.Operation.GET_RECORDS;
import static dev.flywheel.protocol.Operation.GET_SHARD_ITERATOR;
import static dev.flywheel.protocol.Operation.LIST_TABLES;
import static dev.flywheel.protocol.Operation.PUT_ITEM;
import static dev.flywheel.protocol.Operation.QUERY;
import static dev.flywheel.protocol.Operation.SCAN;
import static dev.flywheel.protocol.Operation.SEARCH_VECTORS;
import static dev.flywheel.protocol.Operation.TRANSACT_GET_ITEMS;
import static dev.flywheel.protocol.Operation.TRANSACT_WRITE_ITEMS;
import static dev.flywheel.protocol.Operation.UPDATE_ITEM;
import static dev.flywheel.protocol.Operation.UPDATE_TABLE;
import static dev.flywheel.protocol.Operation.UPDATE_TIME_TO_LIVE;
import static dev.flywheel.store.TestStore.definitions;
import static dev.flywheel.store.TestStore.index;
import static dev.flywheel.store.TestStore.item;
import static dev.flywheel.store.TestStore.json;
import static dev.flywheel.store.TestStore.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.error.ErrorType;
import dev.flywheel.protocol.json.Json;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StoreTest extends StoreTestBase {
  @Test
  void anAbsentOperationSaysSo() {
    assertThat(db.error(Operation.CREATE_GLOBAL_TABLE, "{}"))
        .isEqualTo(
            "UnknownOperationException: Flywheel's bundled store does not support CreateGlobalTable");
    assertThat(db.error(SEARCH_VECTORS, "{}")).contains("does not support SearchVectors");
  }

  @Test
  void noMutilatedRequestIsAServerError() {
    String table = "TableName:'items'";
    String key = table + ", Key:" + item("a", 0, "");
    String units = "ProvisionedThroughput:{ReadCapacityUnits:1, WriteCapacityUnits:1}";
    String condition = "{ComparisonOperator:'EQ', AttributeValueList:[{S:'a'}]}";
    String index = index("byS", key("s"), "ALL");
    db.create("items", STREAM + ", GlobalSecondaryIndexes:[" + index + "]");
    db.put("items", "a", 0, "");
    String arn = db.describe("items").path("LatestStreamArn").asText();
    String shard = "StreamArn:'" + arn + "', ShardId:" + db.shards(arn).get(0).path("ShardId");
    Map<Operation, String> samples = new EnumMap<>(Operation.class);
    samples.put(GET_ITEM, key + ", ProjectionExpression:'#a', ExpressionAttributeNames:{'#a':'a'}");
    samples.put(
        UPDATE_ITEM,
        key
            + ", AttributeUpdates:{v:{Action:'ADD', Value:{NS:['1']}}}, Expected:{p:"
            + condition
            + "}");
    samples.put(
        QUERY,
        table
            + ", KeyConditions:{p:"
            + condition
            + "}, Limit:1, ExclusiveStartKey:"
            + item("a", 0, ""));
    samples.put(
        SCAN,
        table
            + ", IndexName:'byS', Segment:0, TotalSegments:1, AttributesToGet:['p'], ExclusiveStartKey:"
            + item("a", 0, ""));
    samples.put(BATCH_GET_ITEM, "RequestItems:{items:{Keys:[" + item("a", 0, "") + "]}}");
    samples.put(
        BATCH_WRITE_ITEM, "RequestItems:{items:[{PutRequest:{Item:" + item("a", 0, "") + "}}]}");
    samples.put(TRANSACT_GET_ITEMS, "TransactItems:[{Get:{" + key + "}}]");
    samples.put(
        TRANSACT_WRITE_ITEMS, "TransactItems:[{Delete:{" + key + "}}], ClientRequestToken:'t'");
    samples.put(
        EXECUTE_STATEMENT,
        "Statement:'SELECT * FROM items WHERE p = ?', Parameters:[{S:'a'}], NextToken:'AAAA'");
    samples.put(
        BATCH_EXECUTE_STATEMENT,
        "Statements:[{Statement:'DELETE FROM items WHERE p = ? AND s = 1', Parameters:[{S:'a'}]}]");
    samples.put(DESCRIBE_STREAM, shard + ", Limit:1, ShardFilter:{Type:'CHILD_SHARDS'}");
    samples.put(GET_SHARD_ITERATOR, shard + ", ShardIteratorType:'AT_TIMESTAMP', Timestamp:1");
    samples.put(
        CREATE_TABLE,
        table
            + ", KeySchema:"
            + key("p", "s")
            + ", AttributeDefinitions:"
            + definitions("p:S", "s:N")
            + ","
            + units
            + ","
            + STREAM
            + ", GlobalSecondaryIndexes:["
            + index
            + "], Tags:[{Key:'a', Value:'b'}]");
    samples.put(
        UPDATE_TABLE,
        table
            + ", AttributeDefinitions:"
            + definitions("s:N")
            + ", GlobalSecondaryIndexUpdates:[{Create:"
            + index
            + "}], OnDemandThroughput:{MaxReadRequestUnits:1}");
    samples.put(
        UPDATE_TIME_TO_LIVE, table + ", TimeToLiveSpecification:{Enabled:true, AttributeName:'t'}");
    addSamplesOfFeatures(samples);
    for (Operation operation : Operation.values()) {
      for (JsonNode request :
          mutilations(json("{" + samples.getOrDefault(operation, table) + "}"))) {
        Reply reply = db.store().handle(Request.of(operation, Json.bytes(request))).join();
        assertThat(reply.status()).as("%s %s", operation, request).isIn(200, 400);
      }
    }
  }

  private void addSamplesOfFeatures(Map<Operation, String> samples) {
    db.create(
        "kept",
        "BillingMode:'PROVISIONED', ProvisionedThroughput:{ReadCapacityUnits:1, WriteCapacityUnits:1}");
    db.enableRecovery("kept");
    JsonNode backup =
        db.ok(Operation.CREATE_BACKUP, "{TableName:'kept', BackupName:'one'}")
            .findValue("BackupArn");
    String definition =
        "KeySchema:"
            + key("p")
            + ", AttributeDefinitions:"
            + definitions("p:S")
            + ", BillingMode:'PAY_PER_REQUEST'";
    String target =
        "ServiceNamespace:'dynamodb', ResourceId:'table/kept', ScalableDimension:'dynamodb:table:ReadCapacityUnits'";
    db.ok(Operation.REGISTER_SCALABLE_TARGET, "{" + target + ", MinCapacity:1, MaxCapacity:2}");
    samples.put(
        Operation.LIST_BACKUPS,
        "TableName:'kept', Limit:1, TimeRangeLowerBound:1, ExclusiveStartBackupArn:" + backup);
    samples.put(
        Operation.RESTORE_TABLE_FROM_BACKUP,
        "TargetTableName:'kept', BillingModeOverride:'PAY_PER_REQUEST', GlobalSecondaryIndexOverride:["
            + index("byS", key("s"), "ALL")
            + "], BackupArn:"
            + backup);
    samples.put(
        Operation.RESTORE_TABLE_TO_POINT_IN_TIME,
        "SourceTableName:'kept', TargetTableName:'past', RestoreDateTime:1, ProvisionedThroughputOverride:{ReadCapacityUnits:1}");
    samples.put(
        Operation.EXPORT_TABLE_TO_POINT_IN_TIME,
        "TableArn:'kept', S3Bucket:'out', S3Prefix:'a', ClientToken:'t', ExportType:'INCREMENTAL_EXPORT', IncrementalExportSpecification:{ExportFromTime:1, ExportToTime:2}");
    samples.put(
        Operation.IMPORT_TABLE,
        "InputFormat:'CSV', S3BucketSource:{S3Bucket:'in', S3KeyPrefix:'a'}, InputFormatOptions:{Csv:{Delimiter:',', HeaderList:['p']}}, TableCreationParameters:{TableName:'new', "
            + definition
            + "}");
    samples.put(Operation.LIST_EXPORTS, "MaxResults:1, NextToken:'x'");
    samples.put(
        Operation.REGISTER_SCALABLE_TARGET,
        target + ", MinCapacity:1, SuspendedState:{DynamicScalingInSuspended:true}");
    samples.put(
        Operation.PUT_SCALING_POLICY,
        target
            + ", PolicyName:'p', PolicyType:'TargetTrackingScaling', TargetTrackingScalingPolicyConfiguration:{TargetValue:70, PredefinedMetricSpecification:{PredefinedMetricType:'DynamoDBReadCapacityUtilization'}}");
    samples.put(Operation.DESCRIBE_SCALING_ACTIVITIES, target + ", MaxResults:1");
    samples.put(
        Operation.REPLICATE,
        "from:'b-1', to:'us-east-1', source:'s', group:'g', settings:{capacity:{stamp:1, region:'b-1'}}, timeToLive:'t', after:'', through:'1',"
            + " members:{'us-east-1':MEMBER, 'b-1':MEMBER}, create:{TableName:'global', "
                .replace(
                    "MEMBER",
                    "{added:1, state:'ACTIVE', overrides:{stamp:0, readUnits:0, tableClass:null}}")
            + definition
            + "}, writes:[{version:{stamp:1, region:'b-1'}, deleted:false, item:{p:{S:'a'}}}]");
  }

  /** The node with itself, or one node within it, replaced by each of some odd values. */
  private static List<JsonNode> mutilations(JsonNode node) {
    List<JsonNode> all = new ArrayList<>();
    json("{odd:[null, '', 'x', 0, -1, 1e30, true, [], [null], {}, {a:null}]}")
        .path("odd")
        .forEach(all::add);
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      mutilations(field.getValue())
          .forEach(odd -> all.add(node.<ObjectNode>deepCopy().set(field.getKey(), odd)));
    }
    if (node.isArray() && !node.isEmpty()) {
      for (JsonNode odd : mutilations(node.get(0))) {
        ArrayNode copy = node.deepCopy();
        copy.set(0, odd);
        all.add(copy);
      }
    }
    return all;
  }

  @Test
  void aBacklogPastItsBoundIsThrottled() throws IOException {
    db.close();
    Semaphore workersMayRun = new Semaphore(0);
    InstantSource stalling =
        () -> {
          if (Thread.currentThread().getName().equals("flywheel-store-worker")) {
            workersMayRun.acquireUninterruptibly();
          }
          return Instant.now();
        };
    byte[] eightMegabytes = ("{}" + " ".repeat(8 << 20)).getBytes(UTF_8);
    try (Store store = Store.open(StoreSettings.in(folder).withClock(stalling))) {
      List<CompletableFuture<Reply>> replies =
          IntStream.range(0, 9)
              .mapToObj(i -> store.handle(Request.of(GET_RECORDS, eightMegabytes)))
              .toList();
      workersMayRun.release(100);
      assertThat(replies.subList(0, 8)).allMatch(reply -> reply.join().is(ErrorType.VALIDATION));
      assertThat(replies.get(8).join().errorName()).isEqualTo("ThrottlingException");
      assertThat(
              store.handle(Request.of(GET_RECORDS, eightMegabytes)).join().is(ErrorType.VALIDATION))
          .isTrue();
    }
  }

  @Test
  void closingAnswersWhatIsUnderWayAndRefusesTheRest() {
    db.create("items", "");
    List<CompletableFuture<Reply>> puts =
        IntStream.range(0, 200)
            .mapToObj(s -> db.send(PUT_ITEM, "{TableName:'items', Item:" + item("a", s, "") + "}"))
            .toList();
    db.close();
    assertThat(puts).allMatch(reply -> reply.isDone() && reply.join().isOk());
    assertThat(db.call(LIST_TABLES, "{}").status()).isEqualTo(503);
  }
}
