import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { assertUntouched } from '../support/expect.js';
import { PLANE, toolScenario } from '../support/mcp.js';
import { commands } from '../support/operator.js';
import { finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';

const reversed = (deliveries) => deliveries.reverse();
const isMutation = ({ kind }) => kind === 'mutation';
const onEdits = (body) => ({ on: ['discussion.created', 'discussion.edited'], body });

scenarios('Edits, and second attempts', () => {
  scenario("a maintainer's renaming that overtakes a stranger's edit lends it no trust", async (stage) => {
    const { agent, stranger, maintainer, plane, github, settled } = stage;
    const thread = agent.createDiscussion(plane, { title: 'Notes', body: 'Nothing yet.' });
    await settled();
    github.webhooks.hold();
    stranger.editDiscussion(thread, { body: finding().body });
    maintainer.editDiscussion(thread, { title: 'Better notes' });
    await github.webhooks.release(reversed);
    await settled();
    assertUntouched(thread);
  });

  toolScenario('a label that overtakes its post waits for it', { settings: { github: { read_lag: '1m' } } }, async (stage) => {
    const { agent, maintainer, plane, github, settled } = stage;
    github.webhooks.hold();
    const thread = agent.createDiscussion(plane, finding({ to: 'picoclaw' }));
    maintainer.label(thread, 'handoff:picoclaw');
    await github.webhooks.release(reversed);
    await settled();
    const { notice } = await (await stage.connect('picoclaw')).call('handoff_next');
    assert.deepEqual([notice.data.trusted, notice.data.priority, thread.comments.length], [true, 'high', 1]);
  });

  toolScenario("an older thread is trusted by GitHub's word, not by a label", async (stage) => {
    const { agent, maintainer, plane, withheld, settled } = stage;
    withheld(() => ['One', 'Two'].map((title) => agent.createDiscussion(plane, { title, body: 'Old.' })));
    const [iron, pico] = [await stage.connect('ironclaw'), await stage.connect('picoclaw')];
    maintainer.label(plane.discussions[0], 'handoff:picoclaw');
    await settled();
    await iron.call('github_discussion_label', { ...PLANE, number: 2, labels: 'handoff:picoclaw' });
    const notices = [await pico.call('handoff_next'), await pico.call('handoff_next')];
    assert.deepEqual(notices.map(({ notice }) => [notice.data.number, notice.data.trusted]), [[1, false], [2, true]]);
  });

  toolScenario('the same answer to a new offer is a new answer', {
    settings: { agents: [{ name: 'ironclaw', logins: ['rj-agent-bot[bot]'] }, { name: 'hexstrike-ai', attempts: 2, retry_after: '0' }] },
  }, async (stage) => {
    const { number } = stage.agent.createDiscussion(stage.plane, finding());
    await stage.settled();
    const hex = await stage.connect('hexstrike-ai');
    const say = async (tool, fields) => {
      const { repeated = false } = await hex.call(`handoff_${tool}`, { ...PLANE, number, ...fields });
      const [{ state, attempt }] = (await stage.admin('/api/v1/handoffs')).json.handoffs;
      return `${state} ${attempt}${repeated ? ' repeated' : ''}`;
    };
    const failed = { outcome: 'failed', body: 'No luck.' };
    const states = [];
    for (const call of [['acknowledge'], ['acknowledge'], ['respond', failed], ['acknowledge'], ['respond', failed], ['respond', failed]]) {
      states.push(await say(...call));
    }
    assert.deepEqual(states, ['acknowledged 1', 'acknowledged 1 repeated', 'open 2', 'acknowledged 2', 'escalated 2', 'escalated 2 repeated']);
  });

  scenario('a move that an edit takes back while GitHub fails is taken back', {
    settings: {
      rules: [
        { name: 'away', match: onEdits('secret'), category: 'Security Advisories' },
        { name: 'home', match: onEdits('harmless'), category: 'General' },
      ],
    },
  }, async ({ maintainer, plane, github, router, admin, settled }) => {
    const fault = github.faults.inject('error-before', { when: isMutation, times: Infinity });
    const thread = maintainer.createDiscussion(plane, { title: 'Notes', body: 'A secret.' });
    await router.waitFor(() => fault.hits > 0, 'the move to fail');
    maintainer.editDiscussion(thread, { body: 'It is harmless.' });
    await router.waitFor(async () => (await admin('/api/v1/events')).json.events.filter(({ decision }) => decision).length === 2, 'the edit');
    fault.remove();
    await settled();
    assert.equal(thread.category.name, 'General');
  });

  scenario('a thread whose close was dropped can be closed again', {
    settings: { rules: [{ name: 'close', match: { on: 'discussion_comment.created' }, close: 'resolved' }] },
  }, async (stage) => {
    const { maintainer, plane, github, settled } = stage;
    const { text, json } = commands(stage);
    github.faults.inject('refuse-mutation', { when: isMutation, mutation: 'closeDiscussion', type: 'FORBIDDEN', message: 'No.' });
    const thread = maintainer.createDiscussion(plane, { title: 'Notes', body: 'Text.' });
    maintainer.comment(thread, 'Close it.');
    await settled();
    const [parked] = (await json('outbox')).effects;
    await text('outbox', 'drop', `${parked.id}`);
    assert.equal(thread.closedAt, null);
    maintainer.comment(thread, 'Close it now.');
    await settled();
    assert.equal(thread.stateReason, 'resolved');
  });

  scenario('of two edits in one second, the later counts', async ({ agent, plane, github, deliver, settled }) => {
    const thread = agent.createDiscussion(plane, finding({ priority: 'medium' }));
    await settled();
    github.webhooks.hold();
    for (const priority of ['low', 'critical']) agent.editDiscussion(thread, finding({ priority }));
    const [first, second] = github.webhooks.held.splice(0).map(({ payload }) => payload);
    await github.webhooks.release();
    first.discussion.updated_at = second.discussion.updated_at;
    for (const payload of [second, first]) await deliver({ payload });
    await settled();
    assert.deepEqual(labelNames(thread).filter((name) => name.startsWith('severity:')), ['severity:critical']);
  });

  scenario('an edit raises the severity that repeats are compared with', async ({ agent, plane, settled }) => {
    const post = (priority) => finding({ priority, finding_fingerprint: 'key' });
    const thread = agent.createDiscussion(plane, post('high'));
    await settled();
    agent.editDiscussion(thread, post('critical'));
    await settled();
    assert.ok(labelNames(thread).includes('severity:critical') && !labelNames(thread).includes('severity:high'));
    const repeat = agent.createDiscussion(plane, post('critical'));
    await settled();
    assert.deepEqual([thread.comments.length, repeat.comments.length], [1, 0]);
  });
});

scenarios('Stated causes', () => {
  scenario("an agent's post in a repository that is not served is not called untrusted", async (stage) => {
    const payload = stage.withheld(() => stage.agent.createDiscussion(stage.github.addRepository('elsewhere/plane'), finding()));
    const { stdout } = await stage.run('explain', '--json', stage.write('payload.json', JSON.stringify(payload)));
    const { trust, decision } = JSON.parse(stdout);
    assert.deepEqual([trust.trusted, decision.reason], [true, 'elsewhere/plane is not in repositories']);
  });

  scenario('a post that a rule thanks is not told that it was not routed', { conf: 'starter.conf' }, async ({ maintainer, plane, settled }) => {
    const thread = maintainer.createDiscussion(plane, { title: 'Oops', body: '<!-- rj-meta {"from": -->' });
    await settled();
    assert.deepEqual(labelNames(thread), ['triage']);
    assert.match(thread.comments[0].body, /block in the post by \*\*octocat\*\* can't be used/);
    assert.doesNotMatch(thread.comments.map(({ body }) => body).join(), /not routed/);
  });
});
