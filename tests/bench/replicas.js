// The router on PostgreSQL, with its default durability, beside itself on SQLite.
import { readFileSync } from 'node:fs';
import { Database, Server } from '../support/postgres.js';
import { router } from './contenders.js';
import { intakeTurn } from './intake.js';
import { jobTurn } from './job.js';
import { prepareLoad } from './load.js';
import { compare, cpuSeconds } from './turn.js';

// So few deliveries at once make no burst, so the work keeps step with the load.
const STEADY_WIDTH = 6;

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

export async function replicas(stage, options) {
  const load = prepareLoad(stage, options.deliveries);
  const server = await Server.start({ fsync: true });
  const turnsOf = (measure, width) => {
    const shared = (count) => async () => {
      const settings = { store: { url_file: stage.write('bench.url', (await Database.create(server)).url) } };
      return measure({ stage, load, contender: router, count, settings }, { ...options, width }, () => cpuOfServer(server));
    };
    return {
      'SQLite': () => measure({ stage, load, contender: router }, { ...options, width }),
      'PostgreSQL, 1 replica': shared(1),
      'PostgreSQL, 3 replicas': shared(3),
    };
  };
  try {
    await compare('Intake, by store', options, 'SQLite', turnsOf(intakeTurn));
    await compare(`The whole job on ${STEADY_WIDTH} connections, with the database's CPU`, options, 'SQLite', turnsOf(jobTurn, STEADY_WIDTH));
  } finally {
    await server.close();
  }
}
