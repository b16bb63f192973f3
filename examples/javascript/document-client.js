// The document client and its paginators. In this folder:
//   npm install --no-save @aws-sdk/client-dynamodb @aws-sdk/lib-dynamodb
//   node document-client.js http://127.0.0.1:8000
const { DynamoDB, waitUntilTableExists } = require("@aws-sdk/client-dynamodb");
const { DynamoDBDocument, paginateQuery } = require("@aws-sdk/lib-dynamodb");

const client = new DynamoDB({ endpoint: process.argv[2] });
const documents = DynamoDBDocument.from(client);
const TableName = "messages";

async function readRoom(room) {
  const pages = paginateQuery(
    { client: documents, pageSize: 2 },
    { TableName, KeyConditionExpression: "room = :r", ExpressionAttributeValues: { ":r": room } },
  );
  const texts = [];
  for await (const page of pages) texts.push(...page.Items.map((item) => item.text));
  return texts.join(" ");
}

async function main() {
  await client.createTable({
    TableName,
    BillingMode: "PAY_PER_REQUEST",
    AttributeDefinitions: [
      { AttributeName: "room", AttributeType: "S" },
      { AttributeName: "sent", AttributeType: "N" },
    ],
    KeySchema: [
      { AttributeName: "room", KeyType: "HASH" },
      { AttributeName: "sent", KeyType: "RANGE" },
    ],
  });
  await waitUntilTableExists({ client, maxWaitTime: 60 }, { TableName });
  for (const [sent, text] of ["a", "b", "c", "d", "e"].entries()) {
    await documents.put({ TableName, Item: { room: "lobby", sent, text } });
  }

  console.log(await readRoom("lobby")); // Three pages, each a miss.
  console.log(await readRoom("lobby")); // Three hits.
  await documents.delete({ TableName, Key: { room: "lobby", sent: 2 } });
  console.log(await readRoom("lobby")); // Three more, and the delete shows at once.
}

main();
