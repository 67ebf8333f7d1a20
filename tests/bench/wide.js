// How long a person or an agent waits for each question of questions.js, by engine and by size of store.
// With $RJ_BENCH_KEEP, the large stores are made once and found again in that folder. PostgreSQL's lasts only on
// the server of $RJ_POSTGRES_URL. $RJ_BENCH_ONLY is a pattern for the columns to fill, such as "sqlite large".
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withTokens } from '../support/mcp.js';
import { THREADS as THREAD_KINDS } from '../support/pipeline.js';
import { runProgram } from '../support/program.js';
import { DEFAULT_ROUTING, Stage } from '../support/stage.js';
import { questions } from './questions.js';
import { largeStore } from './scale.js';
import { BACKLOG_PATIENCE, median } from './turn.js';

const THREADS = { small: 100, large: 100_000 };
const ENGINES = ['sqlite', 'postgres'];
// One run of something this slow says enough.
const SLOW = 1000;
const KEEPS_DATABASE = process.env.RJ_BENCH_KEEP && process.env.RJ_POSTGRES_URL;
const SETTINGS = {
  agents: DEFAULT_ROUTING.agents.map((agent) => ({ ...agent, may_publish: true })),
  threads: THREAD_KINDS,
  log: { level: 'info' },
  limits: { offers_per_hour: 'unlimited' },
};

async function storeFile(folder, size) {
  const file = join(folder, `${size}.db`);
  if (existsSync(file)) return file;
  const stage = await Stage.create({ engine: 'sqlite' });
  try {
    execFileSync('mv', [await largeStore(stage, 'seed.db', THREADS[size]), `${file}.new`]);
    renameSync(`${file}.new`, file);
  } finally {
    await stage.close();
  }
  return file;
}

/** Imports the file, unless an earlier run has left the address of its copy beside it. */
async function fillDatabase(stage, file) {
  const kept = `${file}.url`;
  if (existsSync(kept)) return stage.write('store.url', stage.database.url = readFileSync(kept, 'utf8'));
  const { status, stderr } = await runProgram(['import-store', '-c', stage.configFile, file], { timeout: BACKLOG_PATIENCE });
  assert.equal(status, 0, stderr);
  // Autovacuum would soon do the same.
  const tables = stage.database.sql('SELECT tablename FROM pg_tables WHERE schemaname = current_schema()');
  stage.database.sql(`VACUUM ANALYZE ${tables.map(({ tablename }) => tablename).join(', ')}`);
  if (KEEPS_DATABASE) writeFileSync(kept, stage.database.url, { mode: 0o600 });
}

/** A question's `prepare` is not timed, and gives `ask` its argument. */
async function milliseconds({ prepare, ask }, rounds) {
  const times = [];
  while (times.length < rounds && !(times[0] > SLOW)) {
    const prepared = await prepare?.();
    const start = performance.now();
    await ask(prepared);
    times.push(performance.now() - start);
  }
  return median(times);
}

async function timeAll(engine, file, rounds) {
  // The store may know the discussions of an earlier stand-in, whose ids must not come again.
  const github = { firstId: Date.now() };
  const stage = await Stage.create({ engine, github, ...withTokens({ settings: { ...SETTINGS, store: { path: file } } }) });
  const times = new Map();
  try {
    if (engine === 'postgres') await fillDatabase(stage, file);
    stage.github.widen();
    await stage.router.start();
    for (const [name, question] of Object.entries(await questions(stage))) {
      times.set(name, await milliseconds(question, rounds).catch(({ message }) => {
        console.error(`${engine}, ${name}: ${message.slice(0, 300)}`);
        process.exitCode = 1;
        return NaN;
      }));
    }
  } finally {
    await stage.close();
    if (!KEEPS_DATABASE) stage.database?.replace();
  }
  return times;
}

function print(columns) {
  const names = new Set([...columns.values()].flatMap((times) => [...times.keys()]));
  const worst = (name) => Math.max(...[...columns.values()].map((times) => times.get(name) || 0));
  const row = (name, cells) => console.log(cells.map((text) => text.padStart(16)).join('') + `  ${name}`);
  console.log('\nMilliseconds to an answer, slowest first');
  row('', [...columns.keys()]);
  for (const name of [...names].sort((a, b) => worst(b) - worst(a))) {
    row(name, [...columns.values()].map((times) => times.get(name)?.toFixed(0).replace('NaN', 'failed') ?? '-'));
  }
}

export async function wide(stage, { rounds }) {
  const folder = process.env.RJ_BENCH_KEEP ?? stage.folder;
  const only = new RegExp(process.env.RJ_BENCH_ONLY ?? '');
  const columns = new Map();
  for (const size of Object.keys(THREADS)) {
    const file = await storeFile(folder, size);
    for (const engine of ENGINES) {
      const column = `${engine} ${size}`;
      if (!only.test(column)) continue;
      columns.set(column, await timeAll(engine, file, rounds));
    }
  }
  print(columns);
}
