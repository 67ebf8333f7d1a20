import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { replaceStore, savedStore } from '../support/operator.js';
import { AGENT_LOGIN, finding, responseSaying } from '../support/posts.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

const OFTEN = { settings: { recovery: { every: '100ms' } } };
const SHORT_DEADLINE = {
  settings: { agents: ['ironclaw', 'hexstrike-ai'].map((name) => ({ name, logins: [AGENT_LOGIN], acknowledge_within: '1500ms' })) },
};
const recovery = async ({ admin }) => (await admin('/api/v1/status')).json.recovery;

/** Waits for a whole sweep that begins after this call, and for all that follows from it. */
async function sweptAgain(stage) {
  const sweeps = () => stage.router.lines.filter((line) => line.includes('"swept"')).length;
  await stage.router.caughtUp();
  const before = sweeps();
  await stage.router.waitFor(() => sweeps() >= before + 2, 'two sweeps');
  await stage.settled();
}

/** Waits for the sweep of the latest start, and for all that follows from it. */
async function firstSweep(stage) {
  const last = (name) => stage.router.log.findLastIndex(({ event }) => event === name);
  await stage.router.waitFor(() => last('swept') > last('ready'), 'the first sweep');
  await stage.settled();
}

function dropped({ github }, change) {
  const undo = github.webhooks.drop();
  const result = change();
  undo();
  return result;
}

scenarios('Missed deliveries', () => {
  scenario('what was sent during a restart is routed once', async (stage) => {
    const { agent, plane, router, github } = stage;
    await router.stop();
    const thread = dropped(stage, () => agent.createDiscussion(plane, finding()));
    await router.start();
    await firstSweep(stage);
    assert.equal(thread.comments.length, 1);
    assert.ok(labelNames(thread).includes('handoff:hexstrike-ai'));
    assert.equal(github.requestsOf('delivery').length, 1);
    assert.equal(github.requestsOf('redelivery').length, 0);
    assert.match((await stage.run('status', '--url', router.adminOrigin)).stdout, /Missed: +0 wanted, 0 lost; last sweep: (?!never)/);
  });

  scenario('deadlines wait for the first sweep, which may hold the answer', SHORT_DEADLINE, async (stage) => {
    const { agent, plane, router, github } = stage;
    const thread = agent.createDiscussion(plane, finding());
    await router.decision({ outcome: 'routed' });
    await router.stop();
    dropped(stage, () => agent.comment(thread, responseSaying('Done.')));
    const slow = github.faults.inject('delay', { when: ({ kind }) => kind === 'deliveries', milliseconds: 2500 });
    await router.start();
    await router.decision({ kind: 'discussion_comment.created', outcome: 'routed' });
    await stage.settled();
    assert.equal(slow.hits, 1);
    assert.deepEqual(router.decisions({ kind: 'handoff.deadline' }), []);
    assert.ok(labelNames(thread).includes('state:resolved'));
  });

  scenario('a refused sweep is shown, and holds no deadline', { ...SHORT_DEADLINE, start: false }, async (stage) => {
    stage.github.faults.inject('fresh-token', { when: ({ kind }) => kind === 'deliveries', times: Infinity });
    await stage.router.start();
    stage.agent.createDiscussion(stage.plane, finding());
    await stage.router.decision({ kind: 'handoff.deadline' });
    assert.match((await recovery(stage)).cause, /401|credentials/i);
  });

  scenario("a failed sweep is tried again, and GitHub's wait outlasts a restart", UNSTARTED, async (stage) => {
    const { github, router } = stage;
    const when = ({ kind }) => kind === 'deliveries';
    github.faults.inject('error-before', { when });
    github.faults.inject('secondary-limit', { when, seconds: 2 });
    await router.start();
    await router.waitFor(async () => /limit/i.test((await recovery(stage)).cause));
    await router.restart();
    await firstSweep(stage);
    const [, limited, last, ...more] = github.requestsOf('deliveries');
    assert.ok(last.time - limited.time >= 2000);
    assert.deepEqual(more, []);
  });

  scenario('an idle sweep is one request', async (stage) => {
    await firstSweep(stage);
    assert.equal(stage.github.requestsOf('deliveries', 'delivery', 'redelivery').length, 1);
  });

  scenario('a gap behind several pages is found, and nothing else is fetched', OFTEN, async (stage) => {
    const { agent, stranger, plane, github } = stage;
    const thread = dropped(stage, () => agent.createDiscussion(plane, finding()));
    dropped(stage, () => {
      for (let i = 0; i < 120; i++) stranger.createDiscussion(plane, { title: `Question ${i}`, body: 'Hello' });
    });
    await sweptAgain(stage);
    assert.equal(thread.comments.length, 1);
    assert.equal(github.requestsOf('delivery').length, 121);
  });

  scenario('a restored backup gets back what GitHub logged as delivered', async (stage) => {
    const { agent, plane, router } = stage;
    await router.stop();
    const backup = savedStore(stage);
    await router.start();
    const thread = agent.createDiscussion(plane, finding());
    await firstSweep(stage);
    await router.stop();
    replaceStore(stage, backup);
    await router.start();
    await firstSweep(stage);
    assert.equal((await stage.admin('/api/v1/handoffs')).json.handoffs.length, 1);
    assert.equal(thread.comments.length, 1);
  });

  scenario('nothing older than the store is replayed', UNSTARTED, async (stage) => {
    const thread = dropped(stage, () => stage.agent.createDiscussion(stage.plane, finding()));
    stage.github.webhooks.attempts[0].time -= 5000;
    await stage.router.start();
    await firstSweep(stage);
    assert.equal(stage.github.requestsOf('delivery').length, 0);
    assert.equal(thread.comments.length, 0);
  });

  for (const minutes of [-20, 20]) {
    scenario(`the store's age is judged right when GitHub's clock is off by ${minutes} minutes`, UNSTARTED, async (stage) => {
      const { github, router } = stage;
      const miss = () => dropped(stage, () => stage.agent.createDiscussion(stage.plane, finding()));
      github.world.clockSkew = minutes * 60_000;
      const older = miss();
      github.webhooks.attempts[0].time -= 10_000;
      await router.start();
      await router.stop();
      const newer = miss();
      await router.start();
      await firstSweep(stage);
      assert.deepEqual([older.comments.length, newer.comments.length], [0, 1]);
    });
  }

  scenario('a delivery that GitHub never gives is asked for a bounded number of times', OFTEN, async (stage) => {
    const { agent, plane, github } = stage;
    const [lost, found] = dropped(stage, () => [1, 2].map(() => agent.createDiscussion(plane, finding())));
    const isLost = ({ path }) => path.endsWith(`/${github.webhooks.attempts[0].id}`);
    github.faults.inject('error-before', { when: isLost, times: Infinity });
    await sweptAgain(stage);
    assert.equal(github.requests.filter(isLost).length, 10);
    assert.deepEqual([lost.comments.length, found.comments.length], [0, 1]);
    assert.equal((await recovery(stage)).lost, 1);
  });

  scenario('without a payload in the log, GitHub is asked to deliver again', OFTEN, async (stage) => {
    const thread = dropped(stage, () => stage.agent.createDiscussion(stage.plane, finding()));
    stage.github.webhooks.attempts[0].withoutPayload = true;
    await sweptAgain(stage);
    await sweptAgain(stage);
    assert.equal(thread.comments.length, 1);
    assert.ok(stage.github.requestsOf('redelivery').length >= 1);
    assert.equal((await recovery(stage)).wanted, 0);
  });
});
