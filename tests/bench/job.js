// The whole job: a delivery in; labels, a move, a reply and a push out; and the echo of each write back in.
import { setTimeout as delay } from 'node:timers/promises';
import { floor, probot } from './contenders.js';
import { Forum } from './forum.js';
import { Handoffs } from './handoffs.js';
import { compare, cpuSeconds, mebibytes, median, takeTurn } from './turn.js';

const KILOBYTES = [1, 12, 55];
const PROBOT_WARM_UP = 4000;
const ROUTER_WARM_UP = 10;
const LATENCY_POSTS = 100;
const SLOW_GITHUB_MS = 300;

/** By count, so that a busy machine does not shorten it. Probot gains speed over thousands of handoffs. */
const warmUp = (contender, handoffs, width) => handoffs.several(contender === probot ? PROBOT_WARM_UP : ROUTER_WARM_UP, width);

/** As takeTurn(), for the whole job: resolves to what `measure(handoffs, running)` gives. */
export const withHandoffs = (turn, measure) => takeTurn({ ...turn, wholeJob: true }, async (running) => {
  const handoffs = await Handoffs.start(turn.stage, running);
  const figures = await measure(handoffs, running);
  await handoffs.check();
  return figures;
});

/** `otherCpu()` gives the seconds that a database server has used. */
export const jobTurn = (turn, { seconds, width }, otherCpu = () => 0) => withHandoffs(turn, async (handoffs, { copies, sink }) => {
  const reading = () => ({
    count: handoffs.count, echoes: handoffs.echoes, requests: sink.requests, time: performance.now() / 1000,
    cpu: copies.reduce((sum, { child }) => sum + cpuSeconds(child.pid), otherCpu()),
  });
  await warmUp(turn.contender, handoffs, width);
  const before = reading();
  await handoffs.forSeconds(seconds, width);
  const after = reading();
  const spent = (name) => after[name] - before[name];
  const count = spent('count');
  return {
    'a CPU second': count / spent('cpu'), 'a second': count / spent('time'), 'peak MiB': mebibytes(copies[0].child.pid),
    'GitHub requests each': spent('requests') / count, 'echoes each': spent('echoes') / count,
  };
});

/** The deliveries of one handoff again and again, which the router only verifies. It stores and sends nothing. */
const floorTurn = (stage, forum, { seconds, width }) => withHandoffs({ stage, forum, contender: floor }, async (handoffs, { copies: [{ child }] }) => {
  const webhooks = await handoffs.record();
  const [before, end] = [cpuSeconds(child.pid), performance.now() + seconds * 1000];
  let count = 0;
  await Promise.all(Array.from({ length: width }, async () => {
    for (; performance.now() < end; count++) await handoffs.replayIgnored(webhooks);
  }));
  return {
    'a CPU second': count / (cpuSeconds(child.pid) - before), 'a second': count / seconds, 'peak MiB': mebibytes(child.pid),
    'GitHub requests each': 0, 'echoes each': webhooks.length - 1,
  };
});

const besideProbot = ({ routers }, turnOf) => Object.fromEntries([...routers, probot].map((contender) => [contender.name, () => turnOf(contender)]));

export async function job(stage, options) {
  for (const kilobytes of options.kilobytes ? [options.kilobytes] : KILOBYTES) {
    const forum = new Forum({ kilobytes });
    await compare(`The whole job: handoffs of ${kilobytes} KB, ${options.width} at once`, options, probot.name,
      { ...besideProbot(options, (contender) => jobTurn({ stage, forum, contender }, options)), [floor.name]: () => floorTurn(stage, forum, options) });
  }
}

export function latency(stage, options) {
  const forum = new Forum(options);
  const measure = (contender) => async (handoffs, { sink }) => {
    await warmUp(contender, handoffs, options.width);
    const timeMany = async (count) => {
      const times = [];
      for (; times.length < count; await delay(5)) times.push(await handoffs.one());
      return median(times);
    };
    const quick = await timeMany(LATENCY_POSTS);
    sink.slowness = SLOW_GITHUB_MS;
    const slow = await timeMany(LATENCY_POSTS / 10 + 1);
    await handoffs.decided();
    return { 'ms': quick, [`GitHub takes ${SLOW_GITHUB_MS} ms`]: slow };
  };
  return compare('From a delivery to its push, unloaded', options, probot.name,
    besideProbot(options, (contender) => withHandoffs({ stage, forum, contender }, measure(contender))));
}
