import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { finding, responseSaying } from '../support/posts.js';
import { gate } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';
import { sweepOnce, sweptAgain } from '../support/sweeps.js';
import { stateOf } from '../support/team.js';

const OFTEN = { settings: { recovery: { every: '100ms' } } };
// No scenario lasts a minute.
const ON_START = { settings: { recovery: { every: '1m' } } };
const isComment = ({ kind }) => kind === 'discussion_comment.created';
const isLabel = ({ kind }) => kind === 'discussion.labeled';
const labelsFetched = ({ router }) => router.decisions({ kind: 'discussion.labeled' }).filter(({ outcome }) => outcome !== 'echo');
const isReadBeforeWrite = ({ body }) => body?.query?.includes('BeforeWrite');
const readsBeforeWrites = ({ github }) => github.requests.filter(isReadBeforeWrite).length;
const commentsFetched = ({ router }) => router.decisions({ kind: 'discussion_comment.created' }).map(({ outcome }) => outcome);

/** Has a finding handed off, with no echo fetched yet. The first echo that `isLate` takes is not logged. */
async function handOff(stage, { isLate, ...post } = {}) {
  const { agent, plane, github, router, settled } = stage;
  if (isLate) github.webhooks.hold((delivery) => isLate(delivery) && !github.webhooks.held.length);
  github.webhooks.drop();
  await router.stop();
  const thread = agent.createDiscussion(plane, finding(post));
  await router.start();
  await router.waitFor(() => thread.comments.length === 1);
  await settled();
  return thread;
}

scenarios('With a webhook that GitHub cannot reach', () => {
  scenario('a handoff costs the requests that the manual gives', ON_START, async (stage) => {
    const { github } = stage;
    // The first one also creates the labels.
    await handOff(stage);
    await sweepOnce(stage);
    const before = github.requests.length;
    const thread = await handOff(stage, { title: 'Another finding' });
    await sweepOnce(stage);
    await sweepOnce(stage);
    const since = github.requests.slice(before);
    assert.deepEqual(commentsFetched(stage), []);
    assert.deepEqual([thread.comments.length, labelNames(thread).length], [1, 4]);
    const isSearch = ({ operation }) => operation === 'LatestComments';
    assert.deepEqual([({ kind }) => kind === 'delivery', isReadBeforeWrite, isSearch].map((is) => since.filter(is).length), [1, 1, 1]);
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

  scenario('an answer in the same second as an echo is routed', ON_START, async (stage) => {
    const thread = await handOff(stage);
    stage.agent.comment(thread, responseSaying('Done.'));
    await sweepOnce(stage);
    assert.deepEqual(commentsFetched(stage), ['echo', 'routed']);
  });

  for (const minutes of [0, 2]) {
    scenario(`a comment after an echo that was passed over is routed, with the clocks drawn ${minutes} minutes apart`, ON_START, async (stage) => {
      const thread = await handOff(stage);
      await sweepOnce(stage);
      stage.github.world.clockSkew += minutes * 60_000;
      stage.agent.comment(thread, responseSaying('Done.'));
      await sweepOnce(stage);
      assert.deepEqual(commentsFetched(stage), ['routed']);
    });
  }

  for (const way of ['the log', 'the webhook']) {
    scenario(`an answer that is taken for a late echo is routed once that comes by ${way}`, ON_START, async (stage) => {
      const { agent, github, router } = stage;
      const thread = await handOff(stage, { isLate: isComment });
      agent.comment(thread, responseSaying('Done.'));
      await sweepOnce(stage);
      assert.deepEqual(commentsFetched(stage), []);

      // An attempt that finds the router stopped is only logged.
      if (way === 'the log') await router.stop();
      await github.webhooks.release();
      if (way === 'the log') await router.start();
      await sweepOnce(stage);
      await sweepOnce(stage);
      await router.waitFor(() => stateOf(thread) === 'resolved');
    });
  }

  scenario('an answer that is taken for a late echo is routed if that echo is lost', { settings: { recovery: { every: '1m', attempts: 1 } } }, async (stage) => {
    const { agent, github, router } = stage;
    const thread = await handOff(stage, { isLate: isComment });
    agent.comment(thread, responseSaying('Done.'));
    await sweepOnce(stage);
    assert.deepEqual(commentsFetched(stage), []);

    await router.stop();
    await github.webhooks.release();
    github.faults.inject('error-before', { when: ({ kind }) => kind === 'delivery' });
    await router.start();
    await router.waitFor(() => router.logged({ event: 'delivery_lost' }).length === 1);
    await sweepOnce(stage);
    await sweepOnce(stage);
    assert.deepEqual(commentsFetched(stage), ['routed']);
  });

  scenario('the echo of a reply in an issue is not fetched', { start: false }, async (stage) => {
    const { agent, plane, github, router } = stage;
    github.widen();
    github.webhooks.drop();
    stage.configure({ settings: { ...ON_START.settings, threads: ['issue'], rules: [{ name: 'greet', reply: 'Thank you.' }] } });
    await router.start();
    const issue = agent.createIssue(plane, { title: 'A fault', body: 'It stops.' });
    await sweepOnce(stage);
    await router.waitFor(() => issue.comments.length === 1);
    await stage.settled();
    await sweepOnce(stage);
    assert.equal(github.requestsOf('delivery').length, 1);
  });

  scenario("a person's label in the same second as the echoes is fetched", ON_START, async (stage) => {
    const thread = await handOff(stage);
    stage.agent.label(thread, 'later');
    await sweepOnce(stage);
    assert.equal(labelsFetched(stage).length, 1);
  });

  scenario("a person's label is fetched where one of the router's was there already, and had no echo", ON_START, async (stage) => {
    const { agent, plane, github, router, settled } = stage;
    const other = await handOff(stage);
    await sweepOnce(stage);
    await router.stop();
    const thread = agent.createDiscussion(plane, finding({ title: 'Another finding' }));
    agent.label(thread, 'state:open');
    await router.start();
    await router.waitFor(() => thread.comments.length === 1);
    await settled();
    assert.equal(github.webhooks.deliveries.filter((each) => isLabel(each) && each.payload.discussion.number === thread.number).length, 4);
    agent.label(other, 'later');
    await sweepOnce(stage);
    assert.equal(labelsFetched(stage).length, 2);
  });

  scenario("a person's label that is taken for a late echo is fetched once that comes", ON_START, async (stage) => {
    const thread = await handOff(stage, { isLate: isLabel });
    stage.agent.label(thread, 'later');
    await sweepOnce(stage);
    assert.equal(labelsFetched(stage).length, 0);
    await stage.github.webhooks.release();
    await sweepOnce(stage);
    await sweepOnce(stage);
    assert.equal(labelsFetched(stage).length, 1);
  });

  scenario('what was passed over is fetched although a request among them fails', ON_START, async (stage) => {
    const thread = await handOff(stage, { isLate: isLabel });
    stage.agent.label(thread, 'later');
    await sweepOnce(stage);
    const before = stage.github.requestsOf('delivery').length;
    const isLater = ({ kind }) => kind === 'delivery' && stage.github.requestsOf('delivery').length > before + 1;
    stage.github.faults.inject('error-before', { when: isLater });
    await stage.github.webhooks.release();
    await sweepOnce(stage);
    await sweepOnce(stage);
    assert.deepEqual([stage.github.requestsOf('delivery').filter(({ fault }) => fault).length, labelsFetched(stage).length], [1, 1]);
  });

  scenario("a person's label is fetched if the late echo that it was taken for is itself taken for another", ON_START, async (stage) => {
    const { agent, github, router } = stage;
    const thread = await handOff(stage, { isLate: isLabel });
    agent.label(thread, 'later');
    await sweepOnce(stage);
    const first = github.webhooks.held.pop();
    await handOff(stage, { title: 'Another finding' });
    const second = github.webhooks.held.pop();
    // An attempt that finds the router stopped is only logged.
    await router.stop();
    await github.webhooks.send(first);
    await router.start();
    await sweepOnce(stage);
    assert.equal(labelsFetched(stage).length, 0);

    await github.webhooks.send(second);
    for (let sweeps = 0; sweeps < 3; sweeps++) await sweepOnce(stage);
    assert.equal(labelsFetched(stage).length, 1);
  });

  for (const isPassedOver of [true, false]) {
    scenario(`a label that a person sets again stays, beside old echoes that ${isPassedOver ? 'were' : 'were not'} passed over`, OFTEN, async (stage) => {
      const { agent, plane, github, maintainer, router, settled } = stage;
      const rested = async () => {
        await settled();
        await sweptAgain(stage);
        await settled();
      };
      github.webhooks.drop(({ payload }) => isPassedOver || !payload.label);
      if (!isPassedOver) github.webhooks.hold();
      // Times are whole seconds, and these are to lie after the start.
      github.world.clockSkew += 1000;
      const thread = agent.createDiscussion(plane, finding());
      await router.waitFor(() => thread.comments.length === 1);
      await rested();
      maintainer.comment(thread, '/rj cancel');
      await router.waitFor(() => !labelNames(thread).includes('severity:high'));
      await rested();
      if (isPassedOver) await sweepOnce(stage);
      maintainer.label(thread, 'severity:high');
      stage.hook.secret = 'refused';
      await github.webhooks.release();
      await router.waitFor(() => labelsFetched(stage).length === 1);
      await rested();
      await rested();
      assert.deepEqual(labelNames(thread), ['severity:high']);
    });
  }

  const rules = [{ name: 'sort', match: { title: 'crash' }, labels: ['bug'] }, { name: 'work', match: { label_added: 'bug', type: 'plain' }, handoff: 'ironclaw' }];
  scenario("a person's label that comes just before the router's write of it is routed", { settings: { ...OFTEN.settings, rules } }, async (stage) => {
    const { plane, github, maintainer, router } = stage;
    maintainer.createLabel(plane, { name: 'bug' });
    github.webhooks.drop();
    const write = gate(github, ({ kind }) => kind === 'mutation');
    const thread = maintainer.createDiscussion(plane, { title: 'A crash', body: 'It stops.' });
    await router.waitFor(write.reached);
    await router.waitFor(() => readsBeforeWrites(stage) === 1);
    maintainer.label(thread, 'bug');
    write.open();
    await router.waitFor(() => stateOf(thread) === 'open');
  });

  scenario('the echoes of an answer are not fetched', ON_START, async (stage) => {
    const thread = await handOff(stage);
    await sweepOnce(stage);
    stage.agent.comment(thread, responseSaying('Done.'));
    await sweepOnce(stage);
    await stage.router.waitFor(() => stateOf(thread) === 'resolved');
    await stage.settled();
    await sweepOnce(stage);
    assert.equal(stage.github.requestsOf('delivery').length, 2);
  });

  scenario('labels are set and their echoes fetched if the read before the write fails', ON_START, async (stage) => {
    stage.github.faults.inject('error-before', { times: Infinity, when: isReadBeforeWrite });
    const thread = await handOff(stage);
    await sweepOnce(stage);
    assert.deepEqual([labelNames(thread).length, stage.github.requestsOf('delivery').length], [4, 6]);
  });

  scenario('every echo is fetched, unless the sweep is frequent', async (stage) => {
    await handOff(stage);
    await sweepOnce(stage);
    assert.deepEqual([stage.github.requestsOf('delivery').length, readsBeforeWrites(stage)], [7, 0]);
  });

  scenario('nothing is read before a write while deliveries arrive', OFTEN, async (stage) => {
    const thread = stage.agent.createDiscussion(stage.plane, finding());
    await stage.settled();
    await sweptAgain(stage);
    stage.agent.comment(thread, responseSaying('Done.'));
    await stage.router.waitFor(() => stateOf(thread) === 'resolved');
    assert.equal(readsBeforeWrites(stage), 0);
  });

  scenario('a stored delivery is not fetched after the marks in the journal have moved', OFTEN, async (stage) => {
    for (let round = 0; round < 3; round++) {
      stage.stranger.createDiscussion(stage.plane, { title: `Question ${round}`, body: 'Hello' });
      await stage.settled();
      await sweptAgain(stage);
      stage.github.world.clockSkew += 16 * 60_000;
      await sweptAgain(stage);
    }
    assert.equal(stage.github.requestsOf('delivery').length, 0);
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
