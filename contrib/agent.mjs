// An agent to copy. It needs Node.js 18 and no packages. For each offer it acknowledges, runs COMMAND with the
// notice as JSON on standard input, and posts the output as its response. An exit status other than 0 is "failed".
//
//   node agent.mjs serve COMMAND [ARGUMENT...]       takes pushes
//   node agent.mjs dispatch COMMAND [ARGUMENT...]    takes the one notice of a GitHub Actions run
//
// GITHUB_TOKEN         may write Discussions, for an account that is in the agent's "logins"
// GITHUB_GRAPHQL_URL   default https://api.github.com/graphql
// PUSH_SECRET_FILE     serve: the secret of the agent's "push"
// HOST, PORT           serve: default 127.0.0.1 and 8090
// SPOOL                serve: a folder that keeps notices across restarts; default ./spool
import { spawn } from 'node:child_process';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';

const LONGEST_NOTICE = 8 * 1024 * 1024;
const LONGEST_ANSWER = 20_000;
const CLOCK_TOLERANCE_SECONDS = 300;
const GITHUB_TIMEOUT = 30_000;

const { GITHUB_TOKEN, ...environment } = process.env;
const { GITHUB_GRAPHQL_URL = 'https://api.github.com/graphql', HOST = '127.0.0.1', PORT = '8090', SPOOL = 'spool' } = environment;
const [mode, command, ...args] = process.argv.slice(2);
const DOCUMENT = readFileSync(new URL('agent.graphql', import.meta.url), 'utf8');

async function github(operationName, variables) {
  const response = await fetch(GITHUB_GRAPHQL_URL, {
    method: 'POST',
    headers: { 'authorization': `Bearer ${GITHUB_TOKEN}`, 'content-type': 'application/json', 'user-agent': 'rj-router-agent' },
    body: JSON.stringify({ query: DOCUMENT, operationName, variables }),
    signal: AbortSignal.timeout(GITHUB_TIMEOUT),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status}`);
  const { data, errors } = await response.json();
  if (errors) throw new Error(`GitHub answered: ${errors[0].message}`);
  return data;
}

async function work(notice) {
  const child = spawn(command, args, { env: environment, stdio: ['pipe', 'pipe', 'inherit'] });
  // A command need not read its input.
  child.stdin.on('error', () => {}).end(JSON.stringify(notice));
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return { output: output.trim().slice(0, LONGEST_ANSWER) || 'No output.', outcome: status === 0 ? 'done' : 'failed' };
}

/** Acknowledges an offer. Resolves to the function that does its work and responds. */
async function accept(notice) {
  const { repository, number, handoff_id: handoff, to } = notice.data;
  const [owner, name] = repository.split('/');
  const { id } = (await github('Thread', { owner, name, number })).repository.discussion;
  const say = (words, fields) => github('Say', {
    id, body: `${words}\n\n<!-- rj-meta\n${JSON.stringify({ version: '1', from: to, handoff_id: handoff, ...fields })}\n-->`,
  });
  await say('On it.', { message_type: 'acknowledge' });
  return async (beforeResponding = () => true) => {
    const { output, outcome } = await work(notice).catch(({ message }) => ({ output: message, outcome: 'failed' }));
    // Inside a quotation, the output can neither forge a block nor leave a code fence open around ours.
    if (beforeResponding()) await say(output.replace(/^/gm, '> '), { message_type: 'response', outcome });
  };
}

function readKey() {
  const secret = readFileSync(environment.PUSH_SECRET_FILE, 'utf8').replace(/[\r\n]+$/, '');
  return secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret;
}

function isSigned(key, { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures = '' }, body) {
  const digest = createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64');
  const expected = Buffer.from(`v1,${digest}`);
  const matches = (given) => given.length === expected.length && timingSafeEqual(given, expected);
  return Math.abs(Date.now() / 1000 - Number(timestamp)) <= CLOCK_TOLERANCE_SECONDS
    && signatures.split(' ').some((signature) => matches(Buffer.from(signature)));
}

// An offer is acknowledged at once, and worked on in its turn. `jobs` has each handoff that is still wanted.
const jobs = new Map();
let queue = Promise.resolve();

async function take(notice) {
  const { repository, number, handoff_id: handoff } = notice.data;
  console.log(`${notice.type} ${notice.id} in ${repository}#${number}`);
  if (notice.type === 'handoff.cancelled') jobs.delete(handoff);
  if (notice.type !== 'handoff.offered') return;
  // A new offer of a handoff that is waiting or under way brings no new work.
  const isNew = !jobs.has(handoff);
  if (isNew) jobs.set(handoff, notice);
  const isWanted = () => jobs.get(handoff) === notice;
  const release = () => isWanted() && jobs.delete(handoff);
  try {
    const finish = await accept(notice);
    const turn = queue.then(() => isWanted() && finish(release));
    queue = turn.catch(() => {});
    await turn;
  } finally {
    release();
  }
}

// An emptied file says that its notice is dealt with; if that failed, the router offers again.
function enqueue(file) {
  Promise.resolve().then(() => take(JSON.parse(readFileSync(file, 'utf8'))))
    .catch((error) => console.error(`${file}: ${error.message}`))
    .then(() => writeFileSync(file, ''));
}

/** Resolves to the HTTP status. The notice is on disk before the router hears that it has arrived. */
async function receive(key, request) {
  if (!(Number(request.headers['content-length']) <= LONGEST_NOTICE)) return 413;
  const body = await buffer(request);
  if (!isSigned(key, request.headers, body)) return 401;
  const file = join(SPOOL, `${encodeURIComponent(request.headers['webhook-id'])}.json`);
  if (existsSync(file)) return 200;
  writeFileSync(`${file}.new`, body);
  renameSync(`${file}.new`, file);
  enqueue(file);
  return 202;
}

function serve() {
  const key = readKey();
  mkdirSync(SPOOL, { recursive: true, mode: 0o700 });
  const files = readdirSync(SPOOL).map((name) => join(SPOOL, name));
  files.filter((file) => file.endsWith('.json') && statSync(file).size > 0)
    .sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs).forEach(enqueue);
  const server = createServer(async (request, response) => {
    const status = await receive(key, request).catch((error) => {
      console.error(error.message);
      return 500;
    });
    response.writeHead(status).end();
  });
  server.listen(PORT, HOST, () => console.log(`listening on ${HOST}:${server.address().port}`));
}

if (GITHUB_TOKEN && command && mode === 'serve' && environment.PUSH_SECRET_FILE) {
  serve();
} else if (GITHUB_TOKEN && command && mode === 'dispatch' && environment.GITHUB_EVENT_PATH) {
  await take(JSON.parse(readFileSync(environment.GITHUB_EVENT_PATH, 'utf8')).client_payload);
} else {
  console.error('Usage: GITHUB_TOKEN=... PUSH_SECRET_FILE=... node agent.mjs serve COMMAND [ARGUMENT...]');
  console.error('       GITHUB_TOKEN=... GITHUB_EVENT_PATH=... node agent.mjs dispatch COMMAND [ARGUMENT...]');
  process.exitCode = 2;
}
