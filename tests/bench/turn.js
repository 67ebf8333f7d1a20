// One contender's turn: a fresh process beside a fresh sink, and what can be measured of it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { freePort } from '../support/port.js';
import { waitFor } from '../support/wait.js';
import { PATH } from './contenders.js';
import { FIRST_SERIAL } from './forum.js';
import { CONNECTIONS } from './load.js';
import { Sink } from './sink.js';

export const BACKLOG_PATIENCE = 600_000;
const TICKS_PER_SECOND = 100;

/** In user and kernel mode, with that of children that have ended. */
export function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND;
}

/** The scheduler counts nanoseconds. The ticks above are too coarse for a process that mostly sleeps. */
export function cpuMilliseconds(pids) {
  const paths = pids.flatMap((pid) => readdirSync(`/proc/${pid}/task`).map((task) => `/proc/${pid}/task/${task}/schedstat`));
  return paths.reduce((sum, path) => sum + parseInt(readFileSync(path, 'utf8')), 0) / 1e6;
}

export function mebibytes(pid, field = 'VmHWM') {
  return new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
}

export async function launch(stage, contender, setup) {
  const port = await freePort();
  const logFile = stage.write(`${port}.log`, '');
  const log = openSync(logFile, 'a');
  const started = await contender.spawn(stage, { ...setup, port, stdio: ['ignore', log, log] });
  closeSync(log);
  return { ...started, logFile, ended: once(started.child, 'close'), url: `http://127.0.0.1:${port}${PATH}` };
}

async function greet(stage, { name, accepts }, { url }, { json }) {
  const { status } = await waitFor(() => stage.deliver({ url, json }).catch(() => null), `${name} to listen`);
  assert.equal(status, accepts, `${name} must take a signed delivery`);
  assert.ok((await stage.deliver({ url, json, secret: 'wrong' })).status >= 400, `${name} must check signatures`);
}

/**
 * Resolves to what `measure({copies, forum, sink, accepts})` gives. Each copy is {child, url, logFile}, and more that its
 * contender adds. Each is greeted with one delivery, whose serial number lies just below `below`.
 */
export async function takeTurn({ stage, forum, contender, count = 1, below = FIRST_SERIAL, ...setup }, measure) {
  const sink = await Sink.start(forum);
  const copies = [];
  try {
    for (let index = 0; index < count; index++) {
      copies.push(await launch(stage, contender, { ...setup, sink }));
      await greet(stage, contender, copies[index], forum.creation(below - 1 - index));
    }
    return await measure({ copies, forum, sink, accepts: contender.accepts });
  } catch (error) {
    for (const { logFile } of copies) console.error(readFileSync(logFile, 'utf8').slice(-2000));
    throw error;
  } finally {
    for (const { child } of copies) child.kill('SIGKILL');
    await Promise.all(copies.map(({ ended }) => ended));
    sink.stop();
  }
}

/** Loads all copies at once, on CONNECTIONS in all. `share` deliveries are each one's own. */
export async function loadAll(load, { copies, accepts }, { seconds, skip, share }) {
  const connections = Math.floor(CONNECTIONS / copies.length);
  const results = await Promise.all(copies.map(({ url }, index) => load.run({ url, accepts, seconds, connections, skip: skip + index * share })));
  const total = (field) => results.reduce((sum, result) => sum + result[field], 0);
  return { ...results[0], accepted: total('accepted'), failed: total('failed') };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Gives each of `turns` ({name: () => figures}) its turn, round after round, because a machine's speed drifts.
 * Prints each figure's median, and its ratio to that of `base`.
 */
export async function compare(title, { rounds }, base, turns) {
  console.log(`\n${title}`);
  const results = new Map(Object.keys(turns).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) for (const [name, list] of results) list.push(await turns[name]());
  const middle = (name, figure) => median(results.get(name).map((result) => result[figure]));
  const cell = (name, figure) => {
    const value = middle(name, figure);
    const ratio = name !== base && middle(base, figure) ? ` (${(value / middle(base, figure)).toFixed(2)}x)` : '';
    return Number.isNaN(value) ? '-' : value.toFixed(value >= 100 || Number.isInteger(value) ? 0 : 2) + ratio;
  };
  const nameWidth = Math.max(...[...results.keys()].map((name) => name.length));
  const row = (name, cells) => console.log(name.padEnd(nameWidth) + cells.map((text) => text.padStart(22)).join(''));
  const figures = Object.keys([...results.values()][0][0]);
  row('', figures);
  for (const name of results.keys()) row(name, figures.map((figure) => cell(name, figure)));
}
