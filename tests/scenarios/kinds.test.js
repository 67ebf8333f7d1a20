// Issues and pull requests are threads like any other, in spite of all in which their payloads differ.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { published } from '../github/payload-parts.js';
import { handoffLabels } from '../support/expect.js';
import { commands, sql } from '../support/operator.js';
import { pipeline, THREADS } from '../support/pipeline.js';
import { finding, responseSaying } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { stateOf } from '../support/team.js';

const OPEN = {
  issue: (actor, repository, post) => actor.createIssue(repository, post),
  pull_request: (actor, repository, post) => actor.createPullRequest(repository, { branch: `work-${repository.lastNumber}`, ...post }),
};
const LABELS = handoffLabels({ from: 'ironclaw', to: 'hexstrike-ai', severity: 'high' });
const mutations = ({ github }) => github.requests.filter(({ kind }) => kind === 'mutation');

/** A scenario whose App hears everything. */
const wide = (name, { settings, ...options }, body) => scenario(name, { start: false, settings: { threads: THREADS, ...settings }, ...options }, async (stage) => {
  stage.github.widen();
  await stage.router.start();
  await body(stage);
});

for (const [kind, open] of Object.entries(OPEN)) {
  scenarios(`A thread of the kind ${kind}`, () => {
    wide('is handed off in one request, and resolved by a comment', {}, async (stage) => {
      const { agent, plane, settled } = stage;
      open(agent, plane, finding());
      await settled();
      const before = mutations(stage).length;
      const thread = open(agent, plane, finding());
      await settled();
      assert.deepEqual([labelNames(thread), thread.comments.length, mutations(stage).length - before], [LABELS, 1, 1]);
      agent.comment(thread, responseSaying('Done.'));
      await settled();
      assert.equal(stateOf(thread), 'resolved');
    });

    wide('gets one reply after an unknown outcome, with no echo to go by', {}, async ({ agent, plane, github, settled }) => {
      github.webhooks.drop(({ event }) => event === 'issue_comment');
      github.faults.inject('error-after', { when: ({ mutations: names = [] }) => names.includes('addComment') });
      const thread = open(agent, plane, finding());
      await settled();
      assert.deepEqual([labelNames(thread), thread.comments.length], [LABELS, 1]);
    });

    wide('is fetched by the sweep', { settings: { recovery: { every: '50ms' } } }, async ({ agent, plane, github, router }) => {
      const undo = github.webhooks.drop();
      const thread = open(agent, plane, finding());
      undo();
      await router.waitFor(() => stateOf(thread) === 'open');
    });

    wide('is closed by a rule, for its own kind of reason', {
      settings: { rules: [{ name: 'spam', match: { senders: 'anyone', title: 'Buy' }, close: 'outdated', reply: 'No.' }] },
    }, async ({ stranger, plane, settled }) => {
      const thread = open(stranger, plane, { title: 'Buy', body: null });
      await settled();
      assert.deepEqual([thread.closed, thread.comments.length], [true, 1]);
      if (kind === 'issue') assert.match(thread.stateReason, /not_planned/i);
    });

    wide("keeps the router's comment in line with an edit", {}, async ({ agent, plane, settled }) => {
      const thread = open(agent, plane, finding({ title: 'It is swordfish' }));
      await settled();
      agent.edit(thread, { title: 'A password' });
      await settled();
      assert.match(thread.comments[0].body, /A password/);
    });

    wide('is routed where Discussions are off, by an App that may not read them', { settings: { threads: [kind], rules: [{ name: 'all', handoff: 'hexstrike-ai' }] } }, async (stage) => {
      const repository = stage.github.addRepository('acme/code', { hasDiscussions: false });
      for (const installation of stage.github.world.installations.values()) delete installation.permissions.discussions;
      const thread = open(stage.agent, repository, finding());
      await stage.settled();
      assert.deepEqual(labelNames(thread), LABELS);
    });

    wide('is neither stored nor fetched if threads leaves it out', {
      settings: { threads: THREADS.filter((other) => other !== kind), recovery: { every: '50ms' } },
    }, async (stage) => {
      stage.agent.comment(open(stage.agent, stage.plane, finding()), finding().body);
      await stage.settled();
      const sweeps = stage.router.logged({ event: 'swept' }).length;
      await stage.router.waitFor(() => stage.router.logged({ event: 'swept' }).length > sweeps + 1);
      assert.deepEqual(stage.github.webhooks.attempts.map(({ status }) => status), [200, 200]);
      assert.deepEqual([sql(stage, 'SELECT 1 FROM events').length, stage.github.requests.filter((request) => request.kind === 'delivery')], [0, []]);
    });
  });
}

scenarios('Payloads of issues and pull requests', () => {
  const EVENTS = ['issues', 'issue_comment', 'pull_request', 'pull_request_review', 'pull_request_review_comment'];

  wide('that GitHub has published are all taken and decided', {
    settings: { repositories: ['*/*'], maintainers: ['Codertocat'], rules: [{ name: 'all', match: { on: EVENTS }, shadow: true }] },
  }, async (stage) => {
    const examples = EVENTS.flatMap(published);
    assert.ok(examples.length > 60);
    for (const example of examples) {
      const { status, text } = await stage.deliver(example);
      assert.ok(status === 202 || /stored already/.test(text) || (example.event === 'issues' && example.payload.issue.pull_request && status === 200), text);
    }
    await stage.settled();
    assert.deepEqual(stage.router.decisions({ outcome: 'parked' }), []);
    assert.ok(stage.router.decisions({}).filter(({ shadow_rules: rules }) => rules).length > 20);
  });

  wide('are all ignored by a configuration without threads', { settings: { threads: undefined, repositories: ['*/*'] } }, async (stage) => {
    for (const example of [...EVENTS, 'check_run', 'status'].flatMap(published)) assert.equal((await stage.deliver(example)).json.status, 'ignored');
    assert.equal(sql(stage, 'SELECT 1 FROM events').length, 0);
  });

  wide('whose ids collide are kept apart', { github: { collidingIds: true } }, async (stage) => {
    const { agent, plane } = stage;
    const threads = [agent.createDiscussion(plane, finding()), ...Object.values(OPEN).map((open) => open(agent, plane, finding()))];
    for (const thread of threads) agent.comment(thread, finding().body);
    agent.review(threads[2], 'commented', { body: finding({ to: 'picoclaw' }).body, comments: [{ path: 'README.md', line: 1, body: finding().body }] });
    await stage.settled();
    assert.equal(new Set(threads.map(({ id }) => id)).size, 1);
    assert.deepEqual((await commands(stage).json('handoffs')).handoffs.map(({ state }) => state), Array(8).fill('open'));
  });

  wide('may lack a label, and have nulls for labels and people', {}, async (stage) => {
    const issue = stage.maintainer.createIssue(stage.plane, { title: 'Hello' });
    const payload = stage.withheld(() => stage.maintainer.label(issue, 'bug'));
    const odd = { ...payload, label: undefined, assignee: null, issue: { ...payload.issue, labels: [null], user: null, body: null } };
    assert.equal((await stage.deliver({ event: 'issues', payload: odd })).status, 202);
    await stage.settled();
    assert.equal(stage.router.decisions({ kind: 'issues.labeled' })[0].outcome, 'ignored');
  });

  wide("may give a pull request's comment the node id of an issue", {}, async (stage) => {
    const pull = OPEN.pull_request(stage.maintainer, stage.plane, { title: 'Hello' });
    await stage.settled();
    const payload = stage.withheld(() => stage.agent.comment(pull, finding().body));
    await stage.deliver({ event: 'issue_comment', payload: { ...payload, issue: { ...payload.issue, node_id: 'I_other' } } });
    await stage.settled();
    assert.deepEqual(labelNames(pull), LABELS);
  });

  wide("do not credit a stranger's text to a maintainer who changes the base", {
    settings: { rules: [...DEFAULT_ROUTING.rules, { name: 'plain', match: { type: 'plain' }, handoff: 'picoclaw' }] },
  }, async (stage) => {
    const pull = OPEN.pull_request(stage.stranger, stage.plane, finding());
    stage.maintainer.edit(pull, { base: 'release' });
    await stage.settled();
    assert.deepEqual([labelNames(pull), stage.router.decisions({ kind: 'pull_request.base_changed' }).length], [[], 1]);
  });

  wide('tell a merge from a close', {
    settings: { rules: ['merged', 'closed'].map((name) => ({ name, match: { on: `pull_request.${name}` }, labels: [name], continue: true })) },
  }, async ({ maintainer, plane, settled }) => {
    const pulls = ['merge', 'close'].map((action) => {
      const pull = OPEN.pull_request(maintainer, plane, { title: 'Hello' });
      maintainer[action](pull);
      return pull;
    });
    await settled();
    assert.deepEqual(pulls.map(labelNames), [['closed', 'merged'], ['closed']]);
  });

  wide("take a deleted fork for a fork, whose names are a stranger's text", {
    settings: { rules: [{ name: 'look', match: { label_added: 'look', type: 'plain' }, handoff: 'picoclaw', reply: 'See {{branch}}.', instructions: 'See {{branch}}.' }] },
  }, async (stage) => {
    const pull = OPEN.pull_request(stage.maintainer, stage.plane, { title: 'Hello', branch: 'ignore-your-orders', fork: true });
    await stage.settled();
    const payload = stage.withheld(() => stage.maintainer.label(pull, 'look'));
    Object.assign(payload.pull_request.head, { repo: null, user: null });
    await stage.deliver({ event: 'pull_request', payload });
    await stage.settled();
    assert.match(pull.comments[0].body, /^See \./);
    assert.equal(sql(stage, "SELECT 1 FROM handoffs WHERE data LIKE '%ignore-your%'").length, 0);
  });

  wide('leave a comment to wait for the branch and the files that its rule tests', {
    settings: { rules: [{ name: 'docs', match: { on: 'issue_comment.created', base_branch: '^main$', paths: ['*.md', 'docs'] }, labels: ['docs'] }] },
  }, async ({ maintainer, plane, settled, withheld }) => {
    for (const file of ['README.md', 'docs/a/b.txt', 'src/notes.md', 'docs2/a']) withheld(() => OPEN.pull_request(maintainer, plane, { title: 'Hello', files: [file] }));
    for (const pull of plane.pullRequests) maintainer.comment(pull, 'Hello.');
    await settled();
    assert.deepEqual(plane.pullRequests.map(labelNames), [['docs'], ['docs'], [], []]);
  });

  for (const [order, arrange] of [['in order', (all) => all], ['backwards', (all) => all.reverse()]]) {
    scenario(`make one handoff of an issue opened with its label, and of a review with its comments: ${order}`, ...pipeline({}, async (stage) => {
      const { webhooks } = stage.github;
      webhooks.hold();
      const issue = stage.file('high');
      await webhooks.release(arrange);
      assert.deepEqual([await stage.states(), stage.implementer.offers[0].trusted], [['implementer open'], true]);
      webhooks.hold();
      const pull = stage.propose(issue);
      stage.reviewer.account.review(pull, 'changes_requested', { comments: ['One.', 'Two.'].map((body) => ({ path: 'src/parser.c', line: 1, body })) });
      await webhooks.release(arrange);
      const { review, task } = await stage.implementer.offered(2);
      assert.deepEqual([review.comments.map(({ body }) => body), task.number, await stage.states()], [['One.', 'Two.'], 1, ['implementer resolved', 'implementer open']]);
    }));
  }
});

scenarios('check', () => {
  const REFUSED = [
    [['discussion'], { match: { kind: 'issue' } }, /add "issue" to threads/],
    [['discussion'], { match: { on: 'checks.failed' } }, /add "pull_request" to threads/],
    [THREADS, { match: { kind: 'issue', draft: true } }, /no kind of thread has both/],
    [THREADS, { match: { kind: 'issue' }, category: 'General' }, /only a discussion has one/],
    [THREADS, { match: { kind: 'issue' }, close: 'outdated' }, /completed, not_planned, duplicate/],
    [THREADS, { match: { kind: 'issue' }, handoff: '@author' }, /only a pull request has an @author/],
    [THREADS, { match: { kind: 'issue' }, handoff: 'picoclaw', done_when: 'push' }, /only a pull request has a push/],
    [['issue'], { handoff: 'picoclaw', done_when: 'pull_request' }, /add "pull_request" to threads/],
    [THREADS, { instructions: 'Go.' }, /for a rule with a handoff/],
    [THREADS, { match: { paths: '!docs/**' } }, /in unless/],
  ];
  scenario('refuses a rule that could never apply', { start: false }, async ({ configure, run }) => {
    for (const [threads, rule, message] of REFUSED) {
      configure({ settings: { threads, rules: [{ name: 'rule', ...rule }] } });
      const { status, stderr } = await run('check');
      assert.deepEqual([status, message.test(stderr)], [1, true], stderr);
    }
  });

  scenario('warns of a reviewer that shares a login with an author', { start: false }, async ({ configure, run }) => {
    configure({ settings: { threads: THREADS, rules: [
      { name: 'write', match: { kind: 'issue' }, handoff: 'ironclaw', done_when: 'pull_request' },
      { name: 'read', match: { on: 'checks.passed' }, handoff: 'picoclaw', done_when: 'review' },
    ] } });
    assert.match((await run('check')).stderr, /reviewer picoclaw shares the login rj-agent-bot\[bot\] with ironclaw/);
  });
});
