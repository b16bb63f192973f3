// A single-table design with ElectroDB. In this folder:
//   npm install --no-save @aws-sdk/client-dynamodb electrodb
//   node single-table.js http://127.0.0.1:8000
const { DynamoDB, waitUntilTableExists } = require("@aws-sdk/client-dynamodb");
const { Entity, Service } = require("electrodb");

const client = new DynamoDB({ endpoint: process.argv[2] });
const table = "tracker";
const text = { type: "string", required: true };

const project = new Entity({
  model: { service: "tracker", entity: "project", version: "1" },
  attributes: { projectId: text, name: text },
  indexes: {
    byId: {
      collection: "board",
      pk: { field: "pk", composite: ["projectId"] },
      sk: { field: "sk", composite: [] },
    },
  },
});
const task = new Entity({
  model: { service: "tracker", entity: "task", version: "1" },
  attributes: { projectId: text, taskId: text, owner: text },
  indexes: {
    byProject: {
      collection: "board",
      pk: { field: "pk", composite: ["projectId"] },
      sk: { field: "sk", composite: ["taskId"] },
    },
    byOwner: {
      index: "gsi1",
      pk: { field: "gsi1pk", composite: ["owner"] },
      sk: { field: "gsi1sk", composite: ["taskId"] },
    },
  },
});
const tracker = new Service({ project, task }, { client, table });

async function show() {
  const { data: board } = await tracker.collections.board({ projectId: "p1" }).go();
  const { data: ours } = await task.query.byOwner({ owner: "ops" }).go();
  console.log(`${board.project[0].name}: ${board.task.length} tasks, ${ours.length} for ops`);
}

async function main() {
  const key = (hash, range) => [
    { AttributeName: hash, KeyType: "HASH" },
    { AttributeName: range, KeyType: "RANGE" },
  ];
  await client.createTable({
    TableName: table,
    BillingMode: "PAY_PER_REQUEST",
    AttributeDefinitions: ["pk", "sk", "gsi1pk", "gsi1sk"].map((AttributeName) => ({
      AttributeName,
      AttributeType: "S",
    })),
    KeySchema: key("pk", "sk"),
    GlobalSecondaryIndexes: [
      { IndexName: "gsi1", KeySchema: key("gsi1pk", "gsi1sk"), Projection: { ProjectionType: "ALL" } },
    ],
  });
  await waitUntilTableExists({ client, maxWaitTime: 60 }, { TableName: table });
  await tracker.transaction
    .write((entities) => [
      entities.project.create({ projectId: "p1", name: "Launch" }).commit(),
      entities.task.create({ projectId: "p1", taskId: "t1", owner: "ops" }).commit(),
      entities.task.create({ projectId: "p1", taskId: "t2", owner: "web" }).commit(),
    ])
    .go();

  await show(); // Two misses.
  await show(); // Two hits.
  await task.patch({ projectId: "p1", taskId: "t2" }).set({ owner: "ops" }).go();
  await show(); // The task has moved in the index.
}

main();
