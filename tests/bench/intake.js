// The intake rate of rj-router beside other receivers. They run in turn, each time freshly started and warmed
// up, for several rounds. A machine's speed drifts, so the figure to trust is the ratio of the medians.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { Stage } from '../support/stage.js';
import { waitFor } from '../support/wait.js';
import { contenders, PATH, probot, router } from './contenders.js';
import { CONNECTIONS, prepareLoad } from './load.js';

const WARM_UP_SECONDS = 2;
const BACKLOG_PATIENCE = 600_000;

const { values } = parseArgs({
  options: {
    'seconds': { type: 'string', default: '5' },
    'rounds': { type: 'string', default: '3' },
    'top-rate': { type: 'string', default: '50000' },
  },
});
const [seconds, rounds, topRate] = [values.seconds, values.rounds, values['top-rate']].map(Number);

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Waits for `count` decisions, and returns when the last was logged. It reads each part of the log once. */
async function lastDecisionTime(logFile, count) {
  const { read, close } = tail(logFile);
  let decided = 0;
  await waitFor(() => (decided += read().filter((line) => line.includes('"decision"')).length) >= count, 'the decisions', BACKLOG_PATIENCE);
  close();
  return statSync(logFile).mtimeMs;
}

function tail(file) {
  const descriptor = openSync(file);
  let unfinished = '';
  return {
    read() {
      const lines = (unfinished + readFileSync(descriptor, 'latin1')).split('\n');
      unfinished = lines.pop();
      return lines;
    },
    close: () => closeSync(descriptor),
  };
}

async function measure(stage, load, contender, { url, logFile }) {
  const { name, accepts } = contender;
  const { status } = await waitFor(() => stage.deliver({ url, json: load.sample }).catch(() => null), `${name} to listen`);
  assert.equal(status, accepts, `${name} must take a signed delivery`);
  assert.ok((await stage.deliver({ url, json: load.sample, secret: 'wrong' })).status >= 400, `${name} must check signatures`);

  const warmUp = await load.run({ url, accepts, seconds: WARM_UP_SECONDS });
  if (contender === router) await lastDecisionTime(logFile, warmUp.accepted);
  const result = await load.run({ url, accepts, seconds, skip: WARM_UP_SECONDS * topRate });
  const ended = Date.now();
  const decided = contender === router ? await lastDecisionTime(logFile, warmUp.accepted + result.accepted) : ended;
  return { ...result, rate: result.accepted / result.seconds, lag: Math.max(0, decided - ended) };
}

async function takeTurn(stage, load, contender) {
  const port = await freePort();
  const logFile = stage.write('contender.log', '');
  const log = openSync(logFile, 'a');
  const child = contender.spawn(stage, port, ['ignore', log, log]);
  const ended = once(child, 'close');
  closeSync(log);
  try {
    return await measure(stage, load, contender, { url: `http://127.0.0.1:${port}${PATH}`, logFile });
  } catch (error) {
    console.error(readFileSync(logFile, 'utf8').slice(-2000));
    throw error;
  } finally {
    child.kill('SIGKILL');
    await ended;
  }
}

function median(results, field) {
  const sorted = results.map((result) => result[field]).sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function printTable(results) {
  const row = (name, ...cells) => console.log(name.padEnd(18) + cells.map((cell) => `${cell}`.padStart(12)).join(''));
  row('', 'a second', 'x Probot', 'p99 ms', 'failed');
  for (const [{ name }, turns] of results) {
    const rate = median(turns, 'rate');
    const failed = turns.reduce((sum, turn) => sum + turn.failed, 0);
    row(name, rate.toFixed(0), (rate / median(results.get(probot), 'rate')).toFixed(2), median(turns, 'p99').toFixed(1), failed);
  }
  console.log(`\nrj-router decided the last delivery ${median(results.get(router), 'lag').toFixed(0)} ms after the load ended.`);
  console.log('It alone has each delivery on disk before it answers.');
}

if (parseInt(process.versions.node) < 20) throw new Error('Probot 14 needs Node.js 20 or later');

const stage = await Stage.create();
try {
  const load = prepareLoad(stage, (WARM_UP_SECONDS + seconds) * topRate);
  console.log(`${load.sample.length}-byte deliveries on ${CONNECTIONS} connections, ${rounds} x ${seconds} s`);
  console.log(`${cpus().length} x ${cpus()[0].model}, Node.js ${process.versions.node}, store in ${stage.folder}\n`);
  const results = new Map(contenders.map((contender) => [contender, []]));
  for (let round = 1; round <= rounds; round++) {
    for (const [contender, turns] of results) turns.push(await takeTurn(stage, load, contender));
    console.log(`Round ${round}: ${[...results].map(([{ name }, turns]) => `${name} ${turns.at(-1).rate.toFixed(0)}`).join(', ')}`);
  }
  console.log();
  printTable(results);
} finally {
  await stage.close();
}
