import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { finding, responseSaying } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf } from '../support/team.js';

const OFTEN = { settings: { recovery: { every: '100ms' } } };

/** Waits for a whole sweep that begins after this call. */
async function sweptAgain({ router }) {
  const sweeps = () => router.logged({ event: 'swept' }).length;
  await router.caughtUp();
  const before = sweeps();
  await router.waitFor(() => sweeps() >= before + 2, 'two sweeps');
}

scenarios('With a webhook that GitHub cannot reach', () => {
  scenario('a handoff costs the requests that the manual gives', OFTEN, async (stage) => {
    const { agent, plane, github, router } = stage;
    github.webhooks.drop();
    const thread = agent.createDiscussion(plane, finding());
    await router.waitFor(() => router.decisions({ outcome: 'echo' }).length >= 6);
    await sweptAgain(stage);
    assert.deepEqual([thread.comments.length, labelNames(thread).length, github.requestsOf('delivery').length], [1, 4, 7]);
    assert.deepEqual(github.requestsOf('redelivery'), []);
  });

  scenario('a sweep is one request for each 100 recent deliveries', async ({ stranger, plane, github, router, settled }) => {
    for (let i = 0; i < 150; i++) stranger.createDiscussion(plane, { title: `Question ${i}`, body: 'Hello' });
    await settled();
    await router.stop();
    const [requests, sweeps] = [github.requestsOf('deliveries').length, router.logged({ event: 'swept' }).length];
    await router.start();
    await router.waitFor(() => router.logged({ event: 'swept' }).length > sweeps);
    assert.equal(github.requestsOf('deliveries').length - requests, 2);
  });

  scenario('an answer among the echoes is not lost', OFTEN, async ({ agent, plane, github, router }) => {
    github.webhooks.drop();
    const thread = agent.createDiscussion(plane, finding());
    await router.waitFor(() => thread.comments.length === 1);
    agent.comment(thread, responseSaying('Done.'));
    await router.waitFor(() => stateOf(thread) === 'resolved');
    assert.equal(router.decisions({ kind: 'discussion_comment.created', outcome: 'routed' }).length, 1);
  });
});
