import assert from 'node:assert/strict';
import { once } from 'node:events';
import { labelNames } from '../github/index.js';
import { commands } from '../support/operator.js';
import { spawnProgram } from '../support/program.js';
import { scenario, scenarios } from '../support/scenario.js';
import { runOnTerminal } from '../support/terminal.js';

const anyone = (name, match) => ({ name, match: { senders: 'anyone', ...match }, continue: true, labels: ['seen'], reply: 'Seen.' });
const EVENTS = [
  'discussion.created', 'discussion.edited', 'discussion.labeled', 'discussion.unlabeled', 'discussion.closed', 'discussion.answered',
  'discussion.category_changed', 'discussion_comment.created', 'discussion_comment.edited', 'issues.opened', 'issues.labeled', 'issues.closed',
  'issue_comment.created', 'issue_comment.edited', 'issue_comment.deleted', 'pull_request.labeled', 'pull_request.unlabeled',
];
const SETTINGS = {
  threads: ['discussion', 'issue', 'pull_request'],
  checks: { settle: '20ms' },
  rules: [
    anyone('all', { on: EVENTS }), anyone('green', { on: 'checks.passed' }),
    { name: 'work', match: { senders: 'anyone' }, handoff: 'ironclaw', category: 'Findings' },
  ],
};

/** The router has not heard of `pull`, which has a check, a file and a review. */
function rehearsal(name, body, settings = {}) {
  scenario(name, { start: false, settings: { ...SETTINGS, ...settings } }, async (stage) => {
    const { github, plane, maintainer, agent, router, run } = stage;
    const pull = agent.createPullRequest(plane, { title: 'A fix', branch: 'fix', files: ['a.c'] });
    agent.check(plane, pull.head.oid, 'test', 'success');
    maintainer.review(pull, 'commented', { comments: [{ path: 'a.c', line: 1, body: 'Why?' }] });
    github.widen();
    await router.start();
    const rehearse = async (target = 'acme/plane') => {
      const { status, stdout, stderr } = await run('doctor', '--rehearse', target, '--yes', '--json');
      assert.equal(stderr, '');
      const { results } = JSON.parse(stdout);
      const said = (wanted) => results.filter((result) => result.status === wanted).map(({ message }) => message).join('\n');
      assert.equal(status, said('failed') ? 1 : 0);
      return { ok: said('ok'), failed: said('failed'), warning: said('warning'), skipped: said('skipped') };
    };
    const open = () => [...plane.discussions, ...plane.issues].filter((thread) => !thread.closed).length;
    await body({ ...stage, pull, rehearse, open });
  });
}

scenarios('A rehearsal', () => {
  rehearsal('tries everything, hears each echo, tidies up, and sets off no rule', async ({ github, plane, pull, rehearse, open, settled, admin }) => {
    const { ok, failed, warning } = await rehearse(`acme/plane#${pull.number}`);
    assert.equal(failed + warning.replace(/.*rj-router\.conf.*\n?/g, ''), '');
    const lines = ok.split('\n');
    const each = (threads, steps) => threads.flatMap((thread) => steps.map((step) => `${thread}: ${step}`));
    const expected = [
      ...each(['pull request #1', 'discussion #2', 'issue #3'], [
        'add a label', 'remove the label', 'comment', 'edit the comment', 'delete the comment', 'find the comment by its marker', 'read its posts',
      ]),
      ...each(['discussion #2', 'issue #3'], ['open', 'close']), 'discussion #2: move to Findings',
      ...each(['pull request #1'], ['read its checks (passed)', 'list its files', "read a review's comments"]),
    ];
    assert.deepEqual(expected.filter((line) => !lines.includes(line)), []);
    assert.equal(lines.filter((line) => line.endsWith('arrived as assumed')).length, 19);
    const requests = github.requestsOf('mutation').length;
    await settled();
    assert.deepEqual([open(), pull.closed, github.requestsOf('mutation').length], [0, false, requests]);
    for (const thread of [pull, ...plane.discussions, ...plane.issues]) assert.deepEqual([labelNames(thread), thread.comments], [[], []]);
    assert.deepEqual(plane.labels.map(({ name }) => name), ['rj-router-rehearsal']);
    assert.deepEqual((await admin('/api/v1/handoffs')).json.handoffs, []);
  });

  rehearsal('sets off no rule in a later backfill', async (stage) => {
    const { plane, pull, rehearse, settled, admin } = stage;
    await rehearse();
    await commands(stage).json('backfill', 'acme/plane', '--since', '1d', '--apply');
    await settled();
    for (const thread of [...plane.discussions, ...plane.issues]) assert.deepEqual([labelNames(thread), thread.comments], [[], []]);
    assert.deepEqual((await admin('/api/v1/handoffs')).json.handoffs.filter(({ thread }) => thread !== `acme/plane#${pull.number}`), []);
  });

  rehearsal("tries the tools' writes too, and no dispatch", async ({ configure, write, router, plane, rehearse, settled, admin }) => {
    await router.stop();
    const agents = [{ name: 'ironclaw', token_file: write('tools.token', 'a'.repeat(40)), dispatch: 'acme/plane' }];
    configure({ settings: { ...SETTINGS, agents } });
    await router.start();
    const { ok, failed, skipped } = await rehearse();
    assert.equal(failed, '');
    for (const step of ['edit', 'mark the answer', 'delete', 'discussion.answered arrived as assumed']) assert.ok(ok.split('\n').includes(`discussion #2: ${step}`), step);
    assert.match(skipped, /dispatch would wake ironclaw/);
    await settled();
    assert.deepEqual([plane.dispatches, (await admin('/api/v1/handoffs')).json.handoffs], [[], []]);
  });

  rehearsal('only reads a pull request that is not named, and passes over a kind that is off', async ({ github, plane, rehearse }) => {
    plane.hasDiscussions = false;
    const { ok, failed, skipped } = await rehearse();
    assert.equal(failed, '');
    assert.match(skipped, /discussions are off[^]*cannot open a pull request/);
    assert.match(ok, /pull request #1: list its files/);
    assert.deepEqual(github.webhooks.deliveries.filter(({ payload }) => payload.pull_request ?? payload.issue?.pull_request), []);
  });

  rehearsal('names each missing permission', async ({ plane, rehearse, open }) => {
    Object.assign(plane.installation.permissions, { issues: 'read', pull_requests: 'read', checks: undefined });
    const { failed, warning } = await rehearse('acme/plane#1');
    assert.match(failed, /^issue: open: .*permission Issues: write$/m);
    assert.match(failed, /^pull request #1: comment: .*permission Pull requests: write$/m);
    assert.match(failed, /^pull request #1: read its checks: .*Checks/m);
    assert.match(warning, /^discussion #2: add a label: cannot create/m);
    assert.deepEqual([plane.discussions.length, open()], [1, 0]);
  });

  rehearsal("a forbidden query names its own kind's permission", async ({ github, plane, rehearse }) => {
    const withdrawn = { DiscussionHistory: 'discussions', IssueHistory: 'issues', PullRequestHistory: 'pull_requests' };
    github.faults.inject('delay', {
      milliseconds: 0,
      times: Infinity,
      when: ({ body }) => delete plane.installation.permissions[withdrawn[/^query (\w+)/.exec(body?.query)?.[1]]],
    });
    const { failed } = await rehearse();
    assert.match(failed, /^discussion #2: read its posts: .*permission Discussions: write$/m);
    assert.match(failed, /^issue #3: read its posts: .*permission Issues: write$/m);
    assert.match(failed, /^pull request #1: read its posts: .*permission Pull requests: write$/m);
  });

  rehearsal('opens one thread after an unknown outcome, goes on after a refusal, and names what stays open', async ({ github, plane, rehearse, open }) => {
    github.faults.inject('error-after', { when: ({ kind }) => kind === 'mutation', times: 1 });
    github.faults.inject('refuse-mutation', { mutation: ['addDiscussionComment', 'closeIssue'], type: 'UNPROCESSABLE', message: 'No.', times: Infinity });
    const { failed, warning } = await rehearse();
    assert.match(failed, /^discussion #2: comment: .*No\.\nissue #3: close: .*No\.$/);
    assert.match(warning, /issue #3 is left open/);
    assert.deepEqual([plane.discussions.length, open()], [1, 1]);
  });

  rehearsal('tells of echoes that are missing, or not as assumed', async ({ github, rehearse }) => {
    github.webhooks.hold(({ kind, payload }) => {
      if (kind === 'issue_comment.created' && payload.issue.pull_request) payload.issue = { ...payload.issue, node_id: 'I_other' };
      if (kind === 'discussion_comment.edited') payload.comment = { ...payload.comment, body: 'Other' };
      return kind === 'issues.closed';
    });
    github.webhooks.drop(({ kind }) => kind === 'issues.labeled');
    const { failed, warning } = await rehearse('acme/plane#1');
    assert.match(failed, /^discussion #2: discussion_comment.edited has another text.*\nissue #3: issues.closed was not sent within \w+$/);
    assert.match(warning, /issues.labeled was sent, but not accepted.*\npull request #1: issue_comment.created gives the thread the node_id I_other/);
  }, { github: { timeout: '2s' } });

  rehearsal('closes its thread when it is interrupted', async ({ github, plane, folder, open }) => {
    const child = spawnProgram(['doctor', '--rehearse', 'acme/plane', '--yes', '-c', `${folder}/rj-router.conf`]);
    github.faults.inject('error-after', { when: ({ kind }) => kind === 'mutation' && child.kill('SIGINT'), times: 1 });
    const [[status], output] = await Promise.all([once(child, 'close'), child.stdout.toArray()]);
    assert.match(output.join(''), /cut the rehearsal short/);
    assert.deepEqual([status, plane.discussions.length, plane.issues.length, open()], [1, 1, 0, 0]);
  });

  rehearsal('asks first, and writes nothing without a yes', async ({ github, plane, folder, run }) => {
    for (const [args, status, expected] of [
      [['acme/plane'], 2, /no terminal.*--yes/], [['plane', '--yes'], 2, /OWNER\/NAME/], [['acme/plane#0', '--yes'], 2, /OWNER\/NAME/],
      [['other/plane', '--yes'], 1, /not among the repositories/],
    ]) {
      const result = await run('doctor', '--rehearse', ...args);
      assert.equal(result.status, status);
      assert.match(result.stderr, expected);
    }
    const answering = (answer) => runOnTerminal(['doctor', '--rehearse', 'acme/plane', '-c', `${folder}/rj-router.conf`], { env: process.env, prompt: 'Go on?', answer });
    assert.match((await answering('')).screen, /nothing was written/);
    assert.deepEqual(github.requestsOf('mutation'), []);
    assert.deepEqual([(await answering('y')).status, plane.issues.length], [0, 1]);
  });
});
