// A whole chain at the tests' stand-in GitHub: an issue, its pull request, 20 CI events, a review and the merge.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { labelNames } from '../github/index.js';
import { stepsOf } from '../support/pipeline.js';
import { Stage } from '../support/stage.js';
import { waitFor } from '../support/wait.js';
import { probot } from './contenders.js';
import { BACKLOG_PATIENCE, compare, cpuSeconds, launch, mebibytes } from './turn.js';

const ROLES = ['planner', 'implementer', 'spare', 'reviewer'];
const LABELS = ['codex-work', 'priority:medium', 'agent:planner', 'handoff:implementer', 'handoff:reviewer', 'severity:medium', 'state:open', 'state:resolved'];
/** Each is four CI events. */
const CHECKS = ['lint', 'docs', 'audit', 'build', 'test'];
const WARM_UP = 200;
const CHAINS_PER_SECOND = 60;

/** All agents in one. It emits each notice's type and thread, as in "handoff.offered 7". */
async function startAgents() {
  const notices = new EventEmitter().setMaxListeners(0);
  const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
    const { type, data } = JSON.parse(await text(request));
    response.writeHead(204).end();
    notices.emit(`${type} ${/\/(?:issues|pull)\/(\d+)/.exec(data.url)[1]}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const told = (type, { number }) => once(notices, `${type} ${number}`, { signal: AbortSignal.timeout(BACKLOG_PATIENCE) });
  return { url: `http://127.0.0.1:${server.address().port}/push`, told, stop: () => server.close().closeAllConnections() };
}

async function playChain({ github, maintainer }, plane, { told }) {
  const { actions, file, propose } = stepsOf({ github, plane }, { planner: { account: github.as('planner[bot]') }, implementer: {} });
  const labelled = (thread, label) => waitFor(() => labelNames(thread).includes(label), label, BACKLOG_PATIENCE);
  const issue = file();
  await told('handoff.offered', issue);
  await labelled(issue, 'state:open');
  const pull = propose(issue);
  await labelled(issue, 'state:resolved');
  for (const name of CHECKS) actions.check(plane, pull.head.oid, name, 'success');
  await told('handoff.offered', pull);
  await labelled(pull, 'state:open');
  github.as('reviewer[bot]').review(pull, 'approved');
  await labelled(pull, 'state:resolved');
  maintainer.merge(pull);
  await told('chain.ended', issue);
  assert.deepEqual([issue.comments.length, pull.comments.length], [1, 1]);
}

async function chainTurn(contender, { seconds, width }) {
  const [stage, agents] = [await Stage.create({ engine: 'sqlite' }), await startAgents()];
  const { github } = stage;
  github.widen();
  github.webhooks.concurrency = width;
  const plane = github.addRepository('acme/chains', { labels: LABELS });
  const push = { url: agents.url, secret_file: 'webhook.secret' };
  const settings = {
    agents: ROLES.map((name) => ({ name, logins: [`${name}[bot]`], push })), checks: { settle: '200ms', required: ['build', 'test'] },
  };
  const { child, url, ended, adminUrl } = await launch(stage, contender, { sink: github, pushUrl: agents.url, wholeJob: true, conf: 'pipeline.conf', settings });
  try {
    stage.hook.url = url;
    stage.router.adminOrigin = adminUrl;
    await waitFor(() => stage.deliver({ event: 'ping', payload: {} }).catch(() => null), `${contender.name} to listen`);
    const isDone = async () => {
      // Each question costs the router CPU time, which is what is measured.
      if (!github.idle) return false;
      const status = adminUrl && (await stage.admin('/api/v1/status')).json;
      return github.idle && !status?.journal.undecided && !status?.outbox.pending;
    };
    const play = async (count) => {
      let left = count;
      await Promise.all(Array.from({ length: width }, async () => {
        while (left-- > 0) await playChain(stage, plane, agents);
      }));
      await waitFor(isDone, 'the last echoes', BACKLOG_PATIENCE);
      return [cpuSeconds(child.pid), github.requests.length, github.webhooks.attempts.length];
    };
    const count = seconds * CHAINS_PER_SECOND;
    const [before, after] = [await play(WARM_UP), await play(count)];
    const [cpu, requests, deliveries] = after.map((figure, index) => (figure - before[index]) / count);
    return { 'a CPU second': 1 / cpu, 'peak MiB': mebibytes(child.pid), 'GitHub requests each': requests, 'deliveries each': deliveries };
  } finally {
    child.kill('SIGKILL');
    await ended;
    agents.stop();
    await stage.close();
  }
}

export const chain = (stage, options) => compare(`Whole chains, ${options.width} at once`, options, probot.name, Object.fromEntries(
  [...options.routers, probot].map((contender) => [contender.name, () => chainTurn(contender, options)]),
));
