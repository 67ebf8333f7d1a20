// Scenario tests: each drives the real program on a stage of its own (see stage.js), several at a time.
//
//   scenarios('Routing', () => {
//     scenario('a finding is answered', async ({ agent, plane, settled }) => {
//       const thread = agent.createDiscussion(plane, finding());
//       await settled();
//       assert.equal(thread.comments.length, 1);
//     });
//   });
import { describe, it } from 'node:test';
import { ENGINE } from './postgres.js';
import { Stage } from './stage.js';

const AT_ONCE = 6;
const LOG_LINES_SHOWN = 25;

/** The options of a scenario that needs no router, or starts it itself. */
export const UNSTARTED = { start: false };

export function scenarios(name, define) {
  describe(name, { concurrency: AT_ONCE }, define);
}

async function play(context, { start = true, ...options }, body) {
  const stage = await Stage.create(options);
  const failures = [];
  try {
    if (start) await stage.router.start();
    await body(stage);
  } catch (error) {
    failures.push(error);
  }
  await stage.close().catch((error) => failures.push(error));
  if (failures.length === 0) return;
  const evidence = [...stage.router.lines.slice(-LOG_LINES_SHOWN), ...failures.slice(1).map(({ message }) => message)];
  for (const line of evidence) context.diagnostic(line);
  throw failures[0];
}

/** scenario(name, [options], body). Options are Stage.create()'s, and `start: false` to start the router yourself. */
export function scenario(name, ...rest) {
  const [options, body] = rest.length === 1 ? [{}, ...rest] : rest;
  // A build without libpq has no run on PostgreSQL, and must still pass the one on SQLite.
  if (process.env.RJ_EACH_ENGINE && ENGINE === 'sqlite' && options.engine === 'postgres') return;
  it(name, (context) => play(context, options, body));
}
