// The whole job: a delivery in; labels, a move, a reply and a push out.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { waitFor } from '../support/wait.js';
import { probot, router } from './contenders.js';
import { prepareLoad } from './load.js';
import { BACKLOG_PATIENCE, compare, cpuSeconds, loadAll, mebibytes, median, takeTurn } from './turn.js';

const QUIET_MS = 200;
const LATENCY_POSTS = 100;
const SLOW_GITHUB_MS = 300;

/** Waits until that many are done, and then for those that were under way when the load ended. */
async function finished(sink, count) {
  await waitFor(() => sink.replies >= count && sink.pushes >= count, 'the replies and pushes', BACKLOG_PATIENCE);
  const time = performance.now();
  for (let seen; seen !== sink.replies + sink.pushes; await delay(QUIET_MS)) seen = sink.replies + sink.pushes;
  assert.equal(sink.replies, sink.pushes);
  return time;
}

/** `otherCpu()` gives the seconds that a database server has used. */
export const jobTurn = (turn, { jobSeconds, warmUp, topRate, width }, otherCpu = () => 0) => takeTurn({ ...turn, wholeJob: true }, async (running) => {
  const { copies, sink } = running;
  const cpu = () => copies.reduce((sum, { child }) => sum + cpuSeconds(child.pid), otherCpu());
  const share = (time) => Math.floor(time * topRate / copies.length);
  await finished(sink, (await loadAll(turn.load, running, { seconds: warmUp, skip: 0, share: share(warmUp), width })).accepted);
  const before = { ...sink, cpu: cpu(), time: performance.now() };
  const { accepted, failed } = await loadAll(turn.load, running, { seconds: jobSeconds, skip: warmUp * topRate, share: share(jobSeconds), width });
  const time = await finished(sink, before.replies + accepted);
  const handoffs = sink.replies - before.replies;
  assert.equal(failed, 0);
  return {
    'a CPU second': handoffs / (cpu() - before.cpu), 'a second': handoffs * 1000 / (time - before.time),
    'peak MiB': mebibytes(copies[0].child.pid), 'GitHub requests each': (sink.requests - before.requests) / handoffs,
  };
});

const both = (turnOf) => Object.fromEntries([router, probot].map((contender) => [contender.name, () => turnOf(contender)]));

export function job(stage, options) {
  const load = prepareLoad(stage, options.deliveries, options.post);
  return compare('The whole job: handoffs', options, probot.name, both((contender) => jobTurn({ stage, load, contender }, options)));
}

export function latency(stage, options) {
  const load = prepareLoad(stage, options.deliveries, options.post);
  const measure = async (running) => {
    const { copies: [{ url }], sink } = running;
    await finished(sink, (await loadAll(load, running, { seconds: options.warmUp, skip: 0, share: 0 })).accepted);
    let serial = 1;
    const timeOne = async () => {
      const [json, replies] = [load.sample(serial++), sink.replies];
      const began = performance.now();
      const answered = stage.deliver({ url, json });
      await once(sink, 'push');
      const time = performance.now() - began;
      await answered;
      await waitFor(() => sink.replies > replies);
      await delay(5);
      return time;
    };
    const timeMany = async (count) => {
      const times = [];
      while (times.length < count) times.push(await timeOne());
      return median(times);
    };
    const quick = await timeMany(LATENCY_POSTS);
    sink.slowness = SLOW_GITHUB_MS;
    return { 'ms': quick, [`GitHub takes ${SLOW_GITHUB_MS} ms`]: await timeMany(LATENCY_POSTS / 10 + 1) };
  };
  return compare('From a delivery to its push, unloaded', options, probot.name,
    both((contender) => takeTurn({ stage, load, contender, wholeJob: true }, measure)));
}
