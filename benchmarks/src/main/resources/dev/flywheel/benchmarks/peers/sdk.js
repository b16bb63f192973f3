// Times GetItem hits through the JavaScript SDK: sdk.js ENDPOINT TABLE ROUNDS NGINX NGINX_SOCKET
const http = require("node:http");
const { DynamoDBClient, GetItemCommand } = require("@aws-sdk/client-dynamodb");

const [endpoint, TableName, rounds, nginx, socketPath] = process.argv.slice(2);
const KEYS = 1000;
const WARMING_ROUNDS = 4;
const unsigned = { signer: { sign: async (request) => request } };
const settings = {
  defaults: {},
  "no retries": { maxAttempts: 1 },
  cacheMiddleware: { cacheMiddleware: true },
  unsigned,
  "cacheMiddleware, unsigned": { cacheMiddleware: true, ...unsigned },
  "nginx over TCP": { endpoint: nginx },
  "nginx over a Unix socket": {
    endpoint: nginx,
    requestHandler: { httpAgent: new http.Agent({ keepAlive: true, socketPath }) },
  },
};

async function round(client) {
  const micros = [];
  for (let key = 0; key < KEYS; key++) {
    const Key = { pk: { S: `user#${10_000_000 + key}` }, sk: { N: "0" } };
    const start = performance.now();
    const { Item } = await client.send(new GetItemCommand({ TableName, Key }));
    micros.push((performance.now() - start) * 1000);
    if (Item.pk.S !== Key.pk.S) throw new Error("The SDK got another item");
  }
  return micros;
}

async function main() {
  const credentials = { accessKeyId: "dummy", secretAccessKey: "dummy" };
  const clients = Object.entries(settings).map(([name, setting]) => ({
    name,
    client: new DynamoDBClient({ endpoint, region: "us-east-1", credentials, ...setting }),
    rounds: [],
  }));
  for (let i = -WARMING_ROUNDS; i < Number(rounds); i++) {
    for (const each of clients) {
      const micros = await round(each.client);
      if (i >= 0) each.rounds.push(micros);
    }
  }
  console.log(JSON.stringify(Object.fromEntries(clients.map((each) => [each.name, each.rounds]))));
  clients.forEach((each) => each.client.destroy());
}

main();
