// Drives AWS's two DAX clients for JavaScript. Each line of the input is one JSON command, and gets
// one line back: first {open: {version, url, id, secret}}, and then {operation, request}.
// Requests and replies are in DynamoDB's JSON.
const readline = require('node:readline');
const {setTimeout} = require('node:timers/promises');

const DEADLINE_MILLIS = 4000;

let send;

function open({version, url, id, secret}) {
  const region = 'us-east-1';
  if (version === 3) {
    const {Dax} = require('@amazon-dax-sdk/client-dax');
    const client = new Dax({endpoint: url, region, credentials: {accessKeyId: id, secretAccessKey: secret}, maxRetries: 2});
    return (method, request) => client[method](request);
  }
  const Dax = require('amazon-dax-client');
  const client = new Dax({endpoints: [url], region, accessKeyId: id, secretAccessKey: secret, maxRetries: 2});
  return (method, request) => client[method](request).promise();
}

function withBuffers(name, value) {
  if (name === 'B' && typeof value === 'string') return Buffer.from(value, 'base64');
  return name === 'BS' ? value.map((member) => Buffer.from(member, 'base64')) : value;
}

function withBase64(name, value) {
  return this[name] instanceof Uint8Array ? Buffer.from(this[name]).toString('base64') : value;
}

async function obey({open: settings, operation, request}) {
  if (settings) {
    send = open(settings);
    return {};
  }
  // A call that takes a pooled connection which the server has closed never settles.
  const deadline = setTimeout(DEADLINE_MILLIS).then(() => ({__type: 'Timeout', message: 'no reply'}));
  return Promise.race([send(operation[0].toLowerCase() + operation.slice(1), request), deadline]);
}

async function main() {
  for await (const line of readline.createInterface({input: process.stdin})) {
    const reply = await obey(JSON.parse(line, withBuffers)).catch((error) => ({
      __type: error.code ?? error.name,
      message: error.message,
      CancellationReasons: error.cancellationReasons ?? error.CancellationReasons,
    }));
    console.log(`reply ${JSON.stringify(reply ?? {}, withBase64)}`);
  }
  process.exit(0);
}

main();
