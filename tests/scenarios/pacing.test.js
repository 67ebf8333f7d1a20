// These assert on order and on lower bounds only.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { assertHandedOff, assertRoutes } from '../support/expect.js';
import { finding } from '../support/posts.js';
import { gate, isComment } from '../support/replies.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';
import { stateOf, team } from '../support/team.js';

/** Two processes read the clock, each to a millisecond. */
const GRAIN = 2;
const paced = (github, settings) => ({ settings: { github: { pacing: true, mutation_gap: '1ms', ...github }, ...settings } });
const gaps = (requests) => requests.slice(1).map(({ time }, index) => time - requests[index].time + GRAIN);
const post = ({ agent, plane }, fields, repository = plane) => (
  agent.createDiscussion(repository, finding({ title: `Key ${repository.lastNumber + 1}`, ...fields }))
);
const labelled = ({ router }, threads) => router.waitFor(() => threads.every((thread) => thread.labels.length === 4));
const comments = ({ discussions }) => discussions.flatMap((thread) => thread.comments).length;

scenarios('Pacing', () => {
  scenario('mutations keep their distance, across a stop and a crash', paced({ mutation_gap: '400ms' }), async (stage) => {
    const { github, router, settled } = stage;
    for (const end of ['stop', 'kill']) {
      await labelled(stage, [post(stage), post(stage)]);
      await router[end]();
      await router.start();
    }
    post(stage);
    await settled();
    for (const thread of stage.plane.discussions) assertHandedOff(thread);
    assert.deepEqual(gaps(github.requestsOf('mutation')).filter((gap) => gap < 400), []);
  });

  for (const limit of ['comments_per_minute', 'comments_per_hour']) {
    for (const end of ['stop', 'kill']) {
      scenario(`${limit} holds back only comments, and outlives a ${end}`, paced({ [limit]: 2 }), async (stage) => {
        const { plane, router } = stage;
        await labelled(stage, [post(stage), post(stage), post(stage)]);
        assert.equal(comments(plane), 2);
        await router[end]();
        await router.start();
        await labelled(stage, [post(stage)]);
        assert.equal(comments(plane), 2);

        await router.stop();
        stage.configure(paced({ [limit]: 10 }));
        await router.start();
        await stage.settled();
        for (const thread of plane.discussions) assertHandedOff(thread);
      });
    }
  }

  scenario('a backlog goes by priority, then age', paced(), async (stage) => {
    const { github, router, settled } = stage;
    await assertRoutes(stage);
    const door = gate(github, isComment);
    post(stage);
    await router.waitFor(door.reached);
    const backlog = ['low', 'high', 'medium', 'critical', 'high'].map((priority) => post(stage, { priority }));
    await router.waitFor(() => router.decisions({ outcome: 'routed' }).length === 7);
    door.open();
    await settled();
    const served = [...backlog].sort((a, b) => a.comments[0].id - b.comments[0].id);
    assert.deepEqual(served.map((thread) => backlog.indexOf(thread)), [3, 1, 4, 2, 0]);
  });

  scenario("a thread's pending label changes are folded into one", ...team({}, async (stage) => {
    const { github, hex, iron, settled } = stage;
    const outage = github.faults.inject('error-before', { times: Infinity });
    const thread = stage.post();
    const offer = await hex.offered();
    hex.acknowledge(offer);
    hex.respond(offer);
    await iron.hears('handoff.responded');
    outage.remove();
    await settled();
    const changes = github.webhooks.deliveries.filter(({ action }) => /labeled$/.test(action));
    assert.equal(stateOf(thread), 'resolved');
    assert.deepEqual(changes.map(({ payload }) => payload.label.name).sort(), labelNames(thread));
  }));
});

scenarios('A wait', () => {
  const patient = { settings: { github: { limit_wait: '700ms' } } };
  const FORMS = [
    ['primary-limit', { type: 'RATE_LIMITED', seconds: 2 }, 2000],
    ['primary-limit', { type: 'RATE_LIMIT', seconds: 2 }, 2000],
    ...[200, 403, 429].flatMap((status) => [['secondary-limit', { status }, 1000], ['secondary-limit', { status, seconds: null }, 700]]),
    ['too-quickly', {}, 700],
  ];
  for (const [name, options, least] of FORMS) {
    scenario(`is obeyed as ${name} ${JSON.stringify(options)}`, patient, async (stage) => {
      const { github, router, settled } = stage;
      github.faults.inject(name, { when: isComment, ...options });
      post(stage);
      await router.waitFor(() => router.logged({ event: 'lane_waits' }).length);
      post(stage);
      await settled();
      const requests = github.requestsOf('query', 'mutation');
      const gap = gaps(requests)[requests.findIndex(({ fault }) => fault)];
      assert.ok(gap >= least, `the next request came after ${gap} ms`);
      for (const thread of stage.plane.discussions) assertHandedOff(thread);
    });
  }

  for (const [name, status] of [['primary-limit', 403], ['primary-limit', 429], ['secondary-limit', 403]]) {
    scenario(`is obeyed as ${name} with ${status} when a token is minted`, UNSTARTED, async (stage) => {
      stage.github.faults.inject(name, { when: ({ kind }) => kind === 'token', status });
      await stage.router.start();
      await assertRoutes(stage);
      assert.ok(gaps(stage.github.requestsOf('token'))[0] >= 1000);
    });
  }

  scenario('that names no time doubles', { settings: { github: { limit_wait: '200ms' } } }, async (stage) => {
    stage.github.faults.inject('too-quickly', { when: isComment, times: 3 });
    await assertRoutes(stage);
    assert.deepEqual(gaps(stage.github.requests.filter(isComment)).map((gap, index) => gap >= 200 * 2 ** index), [true, true, true]);
  });

  scenario('outlives a crash', async (stage) => {
    const { github, router, settled } = stage;
    github.faults.inject('secondary-limit', { when: isComment, seconds: 2 });
    const thread = post(stage);
    await router.waitFor(() => router.logged({ event: 'lane_waits' }).length);
    await router.kill();
    await router.start();
    await settled();
    assertHandedOff(thread);
    assert.ok(gaps(github.requests.filter(isComment))[0] >= 2000);
  });

  const two = paced({ timeout: '1h' }, { repositories: ['acme/*', 'beta/*'] });
  for (const [name, options] of [['secondary-limit', { seconds: 3600 }], ['hang-before'], ['error-before']]) {
    scenario(`of one installation, by ${name}, delays no other`, two, async (stage) => {
      const { github, router } = stage;
      const stuck = [post(stage), post(stage)];
      const when = ({ kind, body }) => kind === 'mutation' && stuck.some(({ nodeId }) => JSON.stringify(body).includes(nodeId));
      const fault = github.faults.inject(name, { when, times: Infinity, ...options });
      await router.waitFor(() => fault.hits);
      const other = post(stage, {}, github.addRepository('beta/plane'));
      await labelled(stage, [other]);
      assertHandedOff(other);
      assert.equal(comments(stage.plane), 0);
      await router.kill();
    });
  }
});
