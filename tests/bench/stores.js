// The router on PostgreSQL, with its default durability, beside itself on SQLite.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Database, Server } from '../support/postgres.js';
import { startDelayingProxy } from './distance.js';
import { Forum } from './forum.js';
import { intakeTurn } from './intake.js';
import { jobTurn, withHandoffs } from './job.js';
import { prepareLoad } from './load.js';
import { compare, cpuSeconds } from './turn.js';

const PINGS = 300;
const STORED_KILOBYTES = 50;
const STORED_HANDOFFS = 100;

function cpuOfServer({ folder }) {
  const pid = parseInt(readFileSync(`${folder}/data/postmaster.pid`, 'utf8'));
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return [pid, ...children].reduce((sum, each) => {
    try {
      return sum + cpuSeconds(each);
    } catch {
      // It has just ended, and now counts in its parent.
      return sum;
    }
  }, 0);
}

async function withServer(work) {
  const server = await Server.start({ fsync: true });
  try {
    await work(server);
  } finally {
    await server.close();
  }
}

const storeIn = (stage, { url }) => ({ store: { url_file: stage.write('bench.url', url) } });

/** The mean milliseconds of a statement that does nothing, without those of psql's start. */
function roundTrip(database) {
  const time = (count) => {
    const start = performance.now();
    database.sql('SET rj.ping = 1;\n'.repeat(count));
    return performance.now() - start;
  };
  return (time(PINGS + 1) - time(1)) / PINGS;
}

/** One turn for each router and each of `turns`, which are {name: (contender) => figures}. */
const forEachRouter = ({ routers }, turns) => Object.fromEntries(Object.entries(turns).flatMap(([name, turn]) => (
  routers.map((contender) => [routers.length > 1 ? `${name}: ${contender.name}` : name, () => turn(contender)])
)));

function compareStores(title, options, turns) {
  const all = forEachRouter(options, turns);
  return compare(title, options, Object.keys(all)[0], all);
}

export const replicas = (stage, options) => withServer((server) => {
  const load = prepareLoad(stage, options.deliveries, options);
  const shared = (count) => async (contender) => (
    intakeTurn({ stage, load, contender, count, settings: storeIn(stage, await Database.create(server)) }, options)
  );
  return compareStores('Intake, by store', options, {
    'SQLite': (contender) => intakeTurn({ stage, load, contender }, options),
    'PostgreSQL, 1 replica': shared(1),
    'PostgreSQL, 3 replicas': shared(3),
  });
});

export const postgres = (stage, options) => withServer(async (server) => {
  const forum = new Forum(options);
  const proxy = await startDelayingProxy(server.port);
  const shared = (count, port) => async (contender) => {
    const database = await Database.create(server);
    database.url = database.url.replace(`:${server.port}/`, `:${port}/`);
    const trip = roundTrip(database);
    const figures = await jobTurn({ stage, forum, contender, count, settings: storeIn(stage, database) }, options, () => cpuOfServer(server));
    return { 'a CPU second': figures['a CPU second'], 'a second': figures['a second'], 'round trip ms': trip };
  };
  try {
    await compareStores(`The whole job on PostgreSQL: handoffs, ${options.width} at once, with the database's CPU`, options, {
      'Near, 1 replica': shared(1, server.port),
      'Near, 3 replicas': shared(3, server.port),
      '1 ms away, 1 replica': shared(1, proxy.port),
      '1 ms away, 3 replicas': shared(3, proxy.port),
    });
  } finally {
    await proxy.stop();
  }
});

/** A backup is compact, and has what the write-ahead log holds. */
function sizeOfBackup({ folder }, { program }, { configFile }) {
  const file = join(folder, 'backup.db');
  execFileSync(program, ['backup', '-c', configFile, file]);
  const { size } = statSync(file);
  rmSync(file);
  return size;
}

/** The tables with their indexes, compacted as a backup of SQLite is. */
function sizeOfTables(database) {
  const tables = database.sql('SELECT tablename FROM pg_tables WHERE schemaname = current_schema').map(({ tablename }) => tablename);
  database.sql(`VACUUM FULL ${tables.join(', ')}`);
  return database.sql(`SELECT ${tables.map((name) => `pg_total_relation_size('${name}')`).join(' + ')} AS size`)[0].size;
}

export const bytes = (stage, options) => withServer((server) => {
  const forum = new Forum({ kilobytes: STORED_KILOBYTES });
  const posted = Buffer.byteLength(forum.discussion(0).body);
  const growth = (contender, settings, sizeOf) => withHandoffs({ stage, forum, contender, settings }, async (handoffs, { copies }) => {
    const before = sizeOf(copies[0]);
    await handoffs.several(STORED_HANDOFFS, options.width);
    const each = (sizeOf(copies[0]) - before) / STORED_HANDOFFS;
    return { 'bytes a handoff': each, 'times the post': each / posted };
  });
  return compareStores(`The store's growth, for posts of ${STORED_KILOBYTES} KB`, { ...options, rounds: 1 }, {
    SQLite: (contender) => growth(contender, {}, (copy) => sizeOfBackup(stage, contender, copy)),
    async PostgreSQL(contender) {
      const database = await Database.create(server);
      return growth(contender, storeIn(stage, database), () => sizeOfTables(database));
    },
  });
});
