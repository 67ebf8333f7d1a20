import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { assertHandedOff, assertRoutes } from '../support/expect.js';
import { block, finding } from '../support/posts.js';
import { gate, holdEchoes, isComment, isSearch, ROUTER, sent } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';
import { team } from '../support/team.js';

const replies = ({ comments }) => comments.filter(({ author }) => author.login === ROUTER);
const markedBody = ({ body }) => Object.values(body.variables).find((input) => input?.body).body;

scenarios('One reply stands', () => {
  const impatient = { settings: { github: { timeout: '2s' } } };
  for (const name of ['error', 'went-wrong', 'drop', 'hang']) {
    for (const [moment, requests] of [['before', 2], ['after', 1]]) {
      scenario(`after ${name}-${moment} with no echo, it looks before it sends again`, impatient, async (stage) => {
        const { github } = stage;
        holdEchoes(github);
        // The catalog's query has gone before on the same connection, which is when libcurl would send again.
        github.faults.inject(`${name}-${moment}`, { when: isComment });
        await assertRoutes(stage);
        const steps = github.requests.filter((request) => isComment(request) || isSearch(request)).map(({ kind }) => kind);
        assert.deepEqual(steps.slice(0, 2), ['mutation', 'query']);
        assert.equal(sent(github, 'addDiscussionComment'), requests);
      });
    }
  }

  for (const [moment, requests] of [['before', 2], ['after', 1]]) {
    scenario(`a crash ${moment} GitHub has stored it`, async ({ github, agent, plane, router, settled }) => {
      holdEchoes(github);
      const fault = github.faults.inject(`hang-${moment}`, { when: isComment });
      const thread = agent.createDiscussion(plane, finding());
      await router.waitFor(() => fault.hits);
      await router.kill();
      await router.start();
      await settled();
      assertHandedOff(thread);
      assert.equal(sent(github, 'addDiscussionComment'), requests);
    });
  }

  scenario('it is found behind 450 later comments', async ({ github, agent, stranger, plane, router, settled }) => {
    github.faults.inject('drop-after', { when: isComment });
    const search = gate(github, isSearch);
    const thread = agent.createDiscussion(plane, finding());
    github.webhooks.hold();
    await router.waitFor(search.reached);
    for (let count = 0; count < 450; count++) stranger.comment(thread, `Me too, ${count}.`);
    search.open();
    await settled();
    assert.deepEqual([sent(github, 'addDiscussionComment'), github.requests.filter(isSearch).length], [1, 5]);
  });

  scenario('a search that fails is no licence to send', async (stage) => {
    holdEchoes(stage.github);
    stage.github.faults.inject('drop-after', { when: isComment });
    const failures = ['error-before', 'went-wrong-before', 'drop-before'].map((name) => stage.github.faults.inject(name, { when: isSearch }));
    await assertRoutes(stage);
    assert.deepEqual([failures.map(({ hits }) => hits), sent(stage.github, 'addDiscussionComment')], [[1, 1, 1], 1]);
  });

  scenario('reads may lag by read_lag', { settings: { github: { read_lag: '800ms' } } }, async (stage) => {
    holdEchoes(stage.github);
    stage.github.faults.inject('error-after', { when: isComment });
    const lag = stage.github.faults.inject('read-lag', { when: isSearch, milliseconds: 750, times: Infinity });
    await assertRoutes(stage);
    assert.deepEqual([lag.hits, sent(stage.github, 'addDiscussionComment')], [1, 1]);
  });

  for (const [order, arrange] of [['in order', (echoes) => echoes], ['reversed', (echoes) => echoes.reverse()]]) {
    scenario(`one that GitHub stores late is deleted, with echoes ${order}`, async ({ github, agent, plane, settled }) => {
      holdEchoes(github);
      github.faults.inject('error-before', { when: isComment });
      const thread = agent.createDiscussion(plane, finding());
      await settled();
      const [first] = thread.comments;
      github.as(ROUTER).comment(thread, first.body);
      await github.webhooks.release(arrange);
      await settled();
      assert.deepEqual(thread.comments.map(({ id }) => id), [first.id]);
    });
  }

  scenario('a second one that the search finds is deleted', async ({ github, agent, plane, router, settled }) => {
    holdEchoes(github);
    github.faults.inject('drop-after', { when: isComment });
    const search = gate(github, isSearch);
    const thread = agent.createDiscussion(plane, finding());
    await router.waitFor(search.reached);
    const [first] = thread.comments;
    github.as(ROUTER).comment(thread, first.body);
    search.open();
    await settled();
    assert.deepEqual(thread.comments.map(({ id }) => id), [first.id]);
  });

  for (const login of ['stranger', 'rj-router', 'octocat', 'rj-agent-bot[bot]']) {
    scenario(`its marker in a comment by ${login} fools neither check`, async ({ github, agent, plane, router, settled }) => {
      github.faults.inject('drop-before', { when: isComment });
      const search = gate(github, isSearch);
      const thread = agent.createDiscussion(plane, finding());
      await router.waitFor(search.reached);
      const copy = () => github.as(login).comment(thread, markedBody(github.requests.find(isComment)));
      const copies = [copy()];
      search.open();
      await settled();
      copies.push(copy());
      await settled();
      assert.deepEqual([replies(thread).length, sent(github, 'deleteDiscussionComment')], [1, 0]);
      assert.ok(copies.every((each) => thread.comments.includes(each)));
    });
  }

  const PARTS = ['addDiscussionComment', 'addLabelsToLabelable', 'updateDiscussion'];
  for (const mutation of PARTS) {
    scenario(`when ${mutation} fails, only it is sent again`, async (stage) => {
      const { github } = stage;
      await assertRoutes(stage);
      github.requests.length = 0;
      github.faults.inject('refuse-mutation', { mutation, when: isComment });
      await assertRoutes(stage);
      assert.deepEqual(github.requestsOf('mutation').map(({ mutations }) => [...mutations].sort()), [PARTS, [mutation]]);
    });
  }

  scenario('a missing label permission and category cost neither the reply nor the push', ...team({}, async (stage) => {
    const { github, agent, hex, settled } = stage;
    const bare = github.addRepository('acme/bare', { categories: ['General'] });
    bare.installation.permissions.issues = 'read';
    const thread = agent.createDiscussion(bare, finding());
    await settled();
    assert.deepEqual([labelNames(thread), replies(thread).length, hex.offers.length], [[], 1, 1]);
    assert.equal(github.requestsOf('mutation').length, 1);
  }));
});

scenarios('A discussion that is not found', () => {
  scenario('for a moment is tried again', { settings: { github: { read_lag: '1s' } } }, async (stage) => {
    stage.github.faults.inject('read-lag', { when: isComment, milliseconds: 60_000, times: 2 });
    await assertRoutes(stage);
    assert.ok(stage.github.requests.some(({ errors }) => errors?.some(({ type }) => type === 'NOT_FOUND')));
  });

  scenario('for good is given up', async ({ github, agent, plane, router, settled }) => {
    github.faults.inject('read-lag', { milliseconds: 3_600_000, times: Infinity });
    agent.createDiscussion(plane, finding());
    await settled();
    assert.match(router.logged({ event: 'effect', kind: 'comment', state: 'parked' })[0].cause, /Could not resolve/);
  });
});

scenarios('Events out of order', () => {
  const answer = (type) => block({ from: 'hexstrike-ai', message_type: type });
  for (const order of [[0, 1, 2, 3], [3, 2, 1, 0], [1, 0, 3, 2], [3, 0, 2, 1], [2, 3, 0, 1]]) {
    scenario(`created, labeled, acknowledged, answered as ${order} end alike`, async ({ github, agent, maintainer, plane, settled }) => {
      const undo = github.webhooks.hold();
      const thread = agent.createDiscussion(plane, finding());
      maintainer.label(thread, 'triage');
      for (const type of ['acknowledge', 'response']) agent.comment(thread, answer(type));
      undo();
      for (const index of order) {
        await github.webhooks.send(github.webhooks.held[index]);
        await settled();
      }
      assert.deepEqual(labelNames(thread), ['agent:ironclaw', 'severity:high', 'state:resolved', 'triage']);
      assert.deepEqual([replies(thread).length, thread.category.name], [1, 'Security Advisories']);
    });
  }

  scenario('a request that GitHub applies after later ones is put right', ...team({}, async (stage) => {
    const { github, router, post, hex, settled } = stage;
    await assertRoutes(stage);
    const late = gate(github, isComment);
    const thread = post({ title: 'Another key' });
    const offer = await hex.offered(2);
    await router.waitFor(late.reached);
    await router.kill();
    await router.start();
    hex.respond(offer);
    await settled();
    late.open();
    await router.waitFor(() => github.requests.find(({ fault }) => fault).status);
    await settled();
    assert.deepEqual([labelNames(thread), replies(thread).length], [['agent:ironclaw', 'severity:high', 'state:resolved'], 1]);
  }));

  scenario('an echo that is merely old costs no request', ...team({}, async ({ github, post, hex, settled }) => {
    holdEchoes(github);
    post();
    await settled();
    hex.respond(await hex.offered());
    await settled();
    const before = github.requestsOf('mutation').length;
    await github.webhooks.release();
    await settled();
    assert.equal(github.requestsOf('mutation').length, before);
  }));
});

scenarios('A bot that undoes each label', () => {
  function undoLabels(github) {
    const tidy = github.as('tidy[bot]');
    github.world.on('change', ({ action, sender, discussion, label }) => {
      if (action !== 'labeled' || sender.login !== ROUTER) return;
      // Within one second, two such webhooks would be the same event.
      github.world.clockSkew += 1000;
      setImmediate(() => tidy.unlabel(discussion, label.name));
    });
  }
  const labelings = ({ webhooks }) => webhooks.deliveries.filter(({ action }) => action === 'labeled').length;

  scenario("is not fought over the router's own labels", async ({ github, agent, plane, settled }) => {
    undoLabels(github);
    const thread = agent.createDiscussion(plane, finding());
    await settled();
    assert.deepEqual([labelings(github), replies(thread).length], [4, 1]);
  });

  scenario('is fought by a rule for rounds_per_thread', {
    settings: {
      limits: { rounds_per_thread: 3 },
      rules: [{ name: 'keep', match: { on: ['discussion.created', 'discussion.unlabeled'], senders: 'anyone' }, labels: ['triage'] }],
    },
  }, async ({ github, stranger, plane, settled }) => {
    undoLabels(github);
    stranger.createDiscussion(plane, { title: 'Hello', body: 'World' });
    await settled();
    assert.equal(labelings(github), 1 + 3);
  });
});
