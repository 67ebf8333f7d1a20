import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { commands } from '../support/operator.js';
import { scenario, scenarios } from '../support/scenario.js';

const POST = { title: 'Hello', body: 'World' };
const THREADS = ['discussion', 'issue', 'pull_request'];
const GREETING = { settings: { rules: [{ name: 'greet', labels: ['triage'], reply: 'Thanks.' }] } };

scenarios('Widening an App', () => {
  scenario('a retry works at once, though the router holds a token from before', GREETING, async (stage) => {
    const { github, plane, maintainer, settled } = stage;
    plane.installation.permissions.issues = 'read';
    const thread = maintainer.createDiscussion(plane, POST);
    await settled();
    assert.deepEqual([labelNames(thread), thread.comments.length], [[], 1]);
    assert.deepEqual([github.requestsOf('token').length, github.requestsOf('mutation').length], [2, 1]);

    plane.installation.permissions.issues = 'write';
    assert.equal(await commands(stage).text('outbox', 'retry', '--parked'), '1 retried, 0 dropped.\n');
    await settled();
    assert.deepEqual([labelNames(thread), thread.comments.length], [['triage'], 1]);
  });

  scenario('of a request that the old token half allowed, only the rest is sent again', GREETING, async (stage) => {
    const { plane, maintainer, settled } = stage;
    plane.installation.permissions.issues = 'read';
    maintainer.createDiscussion(plane, POST);
    await settled();
    plane.installation.permissions.issues = 'write';
    const thread = maintainer.createDiscussion(plane, POST);
    await settled();
    assert.deepEqual([labelNames(thread), thread.comments.length], [['triage'], 1]);
  });

  const rules = [{ name: 'greet', match: { kind: 'discussion' }, reply: 'Thanks.' }, { name: 'green', match: { on: 'checks.passed' }, reply: 'Green.' }];
  scenario('a look-up is asked again with a new token', { settings: { threads: THREADS, checks: { settle: '20ms' }, rules } }, async (stage) => {
    const { github, plane, maintainer, router } = stage;
    maintainer.createDiscussion(plane, POST);
    await stage.settled();
    github.widen();
    const pull = maintainer.createPullRequest(plane, { ...POST, branch: 'fix', files: ['a.c'] });
    maintainer.check(plane, pull.head.oid, 'test', 'success');
    await router.waitFor(() => pull.comments.length === 1);
    assert.equal(github.requestsOf('token').length, 2);
  });
});
