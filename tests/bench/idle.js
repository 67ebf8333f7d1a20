// An idle rule is switched on over a backlog of old threads, among many more that are not due.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { setTimeout as pause } from 'node:timers/promises';
import { labelNames } from '../github/index.js';
import { stringify } from '../github/json.js';
import { finding } from '../support/posts.js';
import { Stage } from '../support/stage.js';
import { cpuSeconds, median } from './turn.js';

const AT_ONCE = 32;
const DAY = 86_400_000;
const FIRST_COPY = 1_000_000;
const FINDINGS = 20;

const { values } = parseArgs({
  options: {
    threads: { type: 'string', default: '100000' }, backlog: { type: 'string', default: '5000' },
    limit: { type: 'string', default: '30' }, seconds: { type: 'string', default: '10' },
  },
});
const [threads, backlog, limit, seconds] = ['threads', 'backlog', 'limit', 'seconds'].map((name) => Number(values[name]));
const settings = { log: { level: 'info' }, limits: { offers_per_hour: 'unlimited', idle_actions_per_hour: limit } };
const stage = await Stage.create({ settings });
const { agent, github, plane, router, stranger, withheld } = stage;

async function deliverAll(count, payloadOf) {
  let next = 0;
  await Promise.all(Array.from({ length: AT_ONCE }, async () => {
    while (next < count) assert.equal((await stage.deliver({ json: stringify(payloadOf(next++)) })).status, 202);
  }));
}

/** From a finding's posting to the router's comment. */
async function answerTimes(name) {
  const times = [];
  for (let index = 0; index < FINDINGS; index++) {
    const began = performance.now();
    const thread = agent.createDiscussion(plane, finding({ title: `${name} ${index}` }));
    while (thread.comments.length === 0) await pause(1);
    times.push(performance.now() - began);
  }
  console.log(`A finding is answered ${name}: median ${median(times).toFixed(1)} ms, at most ${Math.max(...times).toFixed(1)} ms`);
}

async function until(condition) {
  while (!await condition()) await pause(20);
}

try {
  await router.start();
  const question = () => withheld(() => stranger.createDiscussion(plane, { title: 'A question', body: 'How?' }));
  const recent = question();
  await deliverAll(threads - backlog, (index) => {
    const number = FIRST_COPY + index;
    return { ...recent, discussion: { ...recent.discussion, id: number, number, node_id: `D_${number}` } };
  });
  // The oldest come last, so that the order of arrival is no help.
  await deliverAll(backlog, (index) => {
    github.world.clockSkew = -61 * DAY - index * 60_000;
    return question();
  });
  github.world.clockSkew = 0;
  const old = plane.discussions.slice(-backlog);
  await until(async () => (await stage.admin('/api/v1/status')).json.journal.undecided === 0);
  await answerTimes('before');

  stage.configure({ settings: { ...settings, rules: [{ name: 'warn', match: { idle_for: '60d' }, labels: 'stale', reply: 'Is this still open?' }] } });
  const began = performance.now();
  router.signal('SIGHUP');
  await answerTimes('just after the reload');
  const warned = () => old.filter((thread) => labelNames(thread).includes('stale'));
  await until(() => warned().length >= Math.min(limit, backlog));
  console.log(`The hour's ${limit} warnings stand ${((performance.now() - began) / 1000).toFixed(1)} s after the reload`);
  await stage.settled();

  const before = cpuSeconds(router.pid);
  await pause(seconds * 1000);
  console.log(`With ${threads} open threads, the router then uses ${((cpuSeconds(router.pid) - before) * 1000 / seconds).toFixed(1)} ms of CPU a second`);
  assert.deepEqual(warned().map(({ number }) => number), old.slice(-limit).map(({ number }) => number), 'only the oldest are warned');
} finally {
  await stage.close();
}
