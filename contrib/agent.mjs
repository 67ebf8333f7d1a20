// Verifies the router's pushes, and prints each notice as a line of JSON. It needs Node.js 18 and no packages.
// To run a program for each offer, use "rj-router work" instead.
//
//   node agent.mjs SECRET_FILE [PORT]
import { createHmac, timingSafeEqual } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const LONGEST_NOTICE = 8 * 1024 * 1024;
const CLOCK_TOLERANCE_SECONDS = 300;

const [secretFile, port = '8090'] = process.argv.slice(2);
if (!secretFile || !/^\d+$/.test(port)) {
  console.error('Usage: node agent.mjs SECRET_FILE [PORT]');
  process.exit(2);
}
const secret = readFileSync(secretFile, 'utf8').replace(/[\r\n]+$/, '');
const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : Buffer.from(secret);
if (key.length === 0) throw new Error(`${secretFile} holds no secret`);

function isSigned({ 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures = '' }, body) {
  const digest = createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64');
  const expected = Buffer.from(`v1,${digest}`);
  const matches = (given) => given.length === expected.length && timingSafeEqual(given, expected);
  return Math.abs(Date.now() / 1000 - Number(timestamp)) <= CLOCK_TOLERANCE_SECONDS
    && signatures.split(' ').some((signature) => matches(Buffer.from(signature)));
}

/** Resolves to the HTTP status. */
async function receive(request) {
  if (!(Number(request.headers['content-length']) <= LONGEST_NOTICE)) return 413;
  const body = await buffer(request);
  if (!isSigned(request.headers, body)) return 401;
  // Store the notice here, before the router hears that it has arrived. A repeat has the same id.
  console.log(JSON.stringify(JSON.parse(body)));
  return 204;
}

const server = createServer(async (request, response) => response.writeHead(await receive(request).catch(() => 400)).end());
server.listen(Number(port), '127.0.0.1', () => console.error(`listening on 127.0.0.1:${server.address().port}`));
