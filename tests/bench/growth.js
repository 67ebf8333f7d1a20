// The router's CPU time for a job of a usual size, and for one of ten times that size.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { connectAgent, PLANE, tokenOf, withTokens } from '../support/mcp.js';
import { THREADS } from '../support/pipeline.js';
import { AGENT_LOGIN, finding } from '../support/posts.js';
import { Runner } from '../support/runner.js';
import { DEFAULT_ROUTING, Stage } from '../support/stage.js';
import { waitFor } from '../support/wait.js';
import { BACKLOG_PATIENCE, compare, cpuMilliseconds, mebibytes } from './turn.js';

const NAME = 'hexstrike-ai';
const REPEATS = 5;
const SETTINGS = {
  threads: THREADS,
  trusted: ['github-actions[bot]'],
  checks: { settle: '50ms', required: ['last'] },
  limits: { offers_per_hour: 'unlimited' },
  inbox: { max_waiters: 100 },
  log: { level: 'info' },
  agents: ['ironclaw', NAME].map((name) => ({ name, logins: [AGENT_LOGIN] })),
  rules: [
    { name: 'green', match: { on: 'checks.passed', paths: 'schema/**' }, handoff: NAME },
    ...DEFAULT_ROUTING.rules,
  ],
};

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const until = (probe) => waitFor(probe, 'the end of the job', BACKLOG_PATIENCE);

/** Only the last file and the last check let the rule match. */
async function checkedPullRequest({ github, plane }, { files = 1, checks = 1 }) {
  const actions = github.as('github-actions[bot]');
  const pull = actions.createPullRequest(plane, {
    title: 'A parser', body: 'It reads dates.', branch: `work-${Math.random()}`,
    files: [...times(files - 1, (index) => `lib/part-${index}/parser.c`), 'schema/dates.sql'],
  });
  for (const name of [...times(checks - 1, (index) => `check-${index}`), 'last']) actions.check(plane, pull.head.oid, name, 'success');
  await until(() => labelNames(pull).includes(`handoff:${NAME}`));
}

/** A maintainer writes to the agent at work. Then the agent reads the thread, and so does an operator. */
async function longThread({ admin, agent, maintainer, plane, router, settled }, count) {
  const thread = agent.createDiscussion(plane, finding({ finding_fingerprint: `${Math.random()}` }));
  await until(() => thread.comments.length);
  times(count, (index) => maintainer.comment(thread, `Mind case ${index} too. `.repeat(20)));
  await settled();
  const worker = await connectAgent(router.adminOrigin, NAME);
  await worker.call('github_discussion_get', { ...PLANE, number: thread.number });
  await worker.client.close();
  assert.equal((await admin(`/api/v1/threads/acme/plane/${thread.number}`)).status, 200);
}

/** There are two jobs for each runner. */
async function manyRunners({ agent, plane, router }, count) {
  const runners = await Promise.all(times(count, () => Runner.start({ url: router.adminOrigin, token: tokenOf(NAME), command: ['echo', 'Done.'] })));
  try {
    const threads = times(2 * count, () => agent.createDiscussion(plane, finding({ finding_fingerprint: `${Math.random()}` })));
    await until(() => threads.every((thread) => labelNames(thread).includes('state:resolved')));
  } finally {
    await Promise.all(runners.map((runner) => runner.stop()));
  }
}

/** Each has its usual size, and the job. */
const JOBS = {
  'files in a pull request': [300, (stage, files) => checkedPullRequest(stage, { files })],
  'checks on a commit': [20, (stage, checks) => checkedPullRequest(stage, { checks })],
  'comments in a thread': [50, longThread],
  'runners': [5, manyRunners],
};

async function turn(job, size) {
  const stage = await Stage.create({ engine: 'sqlite', ...withTokens({ settings: SETTINGS }) });
  const play = async () => {
    await job(stage, size);
    await stage.settled();
    return [cpuMilliseconds([stage.router.pid]), stage.github.requests.length];
  };
  try {
    stage.github.widen();
    await stage.router.start();
    const before = await play();
    let after;
    for (let done = 0; done < REPEATS; done++) after = await play();
    const [cpu, requests] = after.map((figure, index) => (figure - before[index]) / REPEATS);
    return { 'CPU ms': cpu, 'GitHub requests': requests, 'peak MiB': mebibytes(stage.router.pid) };
  } finally {
    await stage.close();
  }
}

export async function growth(_, options) {
  for (const [name, [usual, job]] of Object.entries(JOBS)) {
    await compare(`By ${name}`, options, `${usual}`, Object.fromEntries([usual, 10 * usual].map((size) => [size, () => turn(job, size)])));
  }
}
