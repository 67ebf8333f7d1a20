// How many deliveries a receiver takes in a second.
import { closeSync, openSync, readFileSync } from 'node:fs';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { waitFor } from '../support/wait.js';
import { floor, octokit, peers, probot, unknown } from './contenders.js';
import { CONNECTIONS, prepareLoad } from './load.js';
import { BACKLOG_PATIENCE, compare, loadAll, takeTurn } from './turn.js';

/** Waits for that many decisions in all. It reads each part of the logs once. */
async function decided(copies, count) {
  const logs = copies.map(({ logFile }) => ({ descriptor: openSync(logFile), unfinished: '' }));
  let seen = 0;
  await waitFor(() => {
    for (const log of logs) {
      const lines = (log.unfinished + readFileSync(log.descriptor, 'latin1')).split('\n');
      log.unfinished = lines.pop();
      seen += lines.filter((line) => line.includes('"decision"')).length;
    }
    return seen >= count;
  }, 'the decisions', BACKLOG_PATIENCE);
  for (const { descriptor } of logs) closeSync(descriptor);
}

/** With `ignored`, a router answers 200 and has nothing to decide. */
export const intakeTurn = ({ load, ignored, ...turn }, { seconds, warmUp, topRate }) => takeTurn({ ...turn, forum: load.forum }, async (started) => {
  const running = { ...started, ...(ignored && { accepts: 200 }) };
  const decides = Boolean(turn.contender.program) && !ignored;
  const share = (time) => Math.floor(time * topRate / running.copies.length);
  const warm = await loadAll(load, running, { seconds: warmUp, skip: 0, share: share(warmUp) });
  if (decides) await decided(running.copies, warm.accepted);
  const result = await loadAll(load, running, { seconds, skip: warmUp * topRate, share: share(seconds) });
  const ended = performance.now();
  if (decides) await decided(running.copies, warm.accepted + result.accepted);
  return {
    'a second': result.accepted / result.seconds, 'p99 ms': result.p99, 'failed': result.failed,
    'last decided after s': decides ? (performance.now() - ended) / 1000 : NaN,
  };
});

function compareIntake(title, load, options, turns) {
  return compare(`${title}: ${load.size}-byte deliveries on ${CONNECTIONS} connections`, options, probot.name, Object.fromEntries(
    turns.map(({ name, ...turn }) => [name ?? turn.contender.name, () => intakeTurn({ load, ...turn }, options)]),
  ));
}

const turnsOf = (stage, contenders, more) => contenders.map((contender) => ({ stage, contender, ...more }));

export function intake(stage, options) {
  const twice = peers.filter(({ oneThread }) => oneThread).map((contender) => ({ stage, contender, count: 2, name: `${contender.name}, twice` }));
  return compareIntake('Intake', prepareLoad(stage, options.deliveries, options), options, [
    ...turnsOf(stage, [...options.routers, ...peers]), ...twice,
    { stage, contender: floor, ignored: true, load: prepareLoad(stage, options.deliveries, options, (forum, serial) => unknown(forum.creation(serial))) },
  ]);
}

export function comments(stage, options) {
  const load = prepareLoad(stage, options.deliveries, options, (forum, serial) => forum.comment(serial));
  return compareIntake('Intake of comments in one thread', load, options, turnsOf(stage, [...options.routers, probot, octokit]));
}

/** A rule is on checks, so the router has to ask its store about each commit. */
export function ci(stage, options) {
  const load = prepareLoad(stage, options.deliveries, options, (forum, serial) => forum.check(serial));
  const settings = {
    threads: ['discussion', 'pull_request'], rules: [...DEFAULT_ROUTING.rules, { name: 'green', match: { on: 'checks.passed' }, handoff: 'picoclaw' }],
  };
  return compareIntake('CI events that concern nothing', load, options, turnsOf(stage, [...options.routers, probot], { ignored: true, settings }));
}
