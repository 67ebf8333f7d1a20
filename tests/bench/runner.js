// `rj-router work`: the time from a webhook to its command's start, and what the runner costs while it waits.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { stringify } from '../github/json.js';
import { tokenOf } from '../support/mcp.js';
import { AGENT_LOGIN, finding } from '../support/posts.js';
import { Runner } from '../support/runner.js';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { compare, cpuMilliseconds, median } from './turn.js';

const NAME = 'hexstrike-ai';
const WARM_UP = 5;
const POSTS = 100;
const LABEL_RULE = { name: 'labelled', match: { kind: 'issue', label_added: 'agent-work', type: 'plain' }, handoff: NAME };

/** Each gives an event's name, and the change that hands a thread off and returns it. */
const CAUSES = {
  "an agent's block": ({ agent, plane }) => ({ event: 'discussion', change: () => agent.createDiscussion(plane, finding()) }),
  "an issue's label": ({ maintainer, plane }) => {
    const issue = maintainer.createIssue(plane, { title: 'Add a parser', body: 'It should read dates.' });
    return { event: 'issues', change: () => (maintainer.label(issue, 'agent-work'), issue) };
  },
};

/** The command prints the time at which it runs, and that comes back as its answer. */
async function millisecondsToStart(stage, cause) {
  const { router, withheld, deliver, settled } = stage;
  const { event, change } = cause(stage);
  await settled();
  let thread;
  const json = stringify(withheld(() => (thread = change())));
  const sentAt = performance.timeOrigin + performance.now();
  assert.equal((await deliver({ event, json })).status, 202);
  const [, seconds] = await router.waitFor(() => /Started at ([\d.]+)/.exec(thread.comments.map(({ body }) => body).join()), 'the answer');
  return seconds * 1000 - sentAt;
}

/** A process and all that descend from it. */
function family(pid) {
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? []);
  return [pid, ...children.flatMap(family)];
}

const total = (paths, pattern) => paths.reduce((sum, path) => sum + Number(pattern.exec(readFileSync(path, 'utf8'))[1]), 0);
const mebibytesOf = (pids, field) => total(pids.map((pid) => `/proc/${pid}/smaps_rollup`), new RegExp(`^${field}:\\s*(\\d+)`, 'm')) / 1024;

async function turn(stage, cause, { seconds }) {
  const worker = await Runner.start({ url: stage.router.adminOrigin, token: tokenOf(NAME), command: ['date', '+Started at %s.%N'] });
  try {
    const times = [];
    while (times.length < WARM_UP + POSTS) times.push(await millisecondsToStart(stage, cause));
    await stage.settled();
    const sorted = times.slice(WARM_UP).sort((a, b) => a - b);
    const pids = family(worker.child.pid);
    const before = cpuMilliseconds(pids);
    await delay(seconds * 1000);
    return {
      'median ms': median(sorted), '95th percentile ms': sorted[Math.ceil(0.95 * POSTS) - 1],
      'idle RSS MiB': mebibytesOf(pids, 'Rss'), 'idle PSS MiB': mebibytesOf(pids, 'Pss'),
      'idle CPU ms a minute': (cpuMilliseconds(pids) - before) * 60 / seconds,
    };
  } finally {
    await worker.stop();
  }
}

export async function runner(stage, options) {
  const agents = ['ironclaw', NAME].map((name) => ({ name, logins: [AGENT_LOGIN], token_file: stage.write(`${name}.token`, tokenOf(name)) }));
  const rules = [LABEL_RULE, ...DEFAULT_ROUTING.rules];
  stage.github.widen();
  stage.configure({ settings: { agents, rules, threads: ['discussion', 'issue'], limits: { offers_per_hour: 'unlimited' }, log: { level: 'info' } } });
  await stage.router.start();
  await compare('From a delivery to the start of its command, and then idle', options, Object.keys(CAUSES)[0],
    Object.fromEntries(Object.entries(CAUSES).map(([name, cause]) => [name, () => turn(stage, cause, options)])));
}
