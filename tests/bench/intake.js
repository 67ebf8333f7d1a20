// How many deliveries a receiver takes in a second.
import { closeSync, openSync, readFileSync } from 'node:fs';
import { waitFor } from '../support/wait.js';
import { peers, probot } from './contenders.js';
import { FIRST_SERIAL } from './forum.js';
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

export const intakeTurn = ({ load, ...turn }, { seconds, warmUp, topRate }) => takeTurn({ ...turn, forum: load.forum }, async (running) => {
  const decides = Boolean(turn.contender.program);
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

export function intake(stage, options) {
  const load = prepareLoad(stage, options.deliveries, options);
  const size = load.forum.creation(FIRST_SERIAL).json.length;
  const turnOf = (contender, count) => () => intakeTurn({ stage, load, contender, count }, options);
  return compare(`Intake: ${size}-byte deliveries on ${CONNECTIONS} connections`, options, probot.name, Object.fromEntries([
    ...[...options.routers, ...peers].map((contender) => [contender.name, turnOf(contender, 1)]),
    ...peers.filter(({ oneThread }) => oneThread).map((contender) => [`${contender.name}, twice`, turnOf(contender, 2)]),
  ]));
}
