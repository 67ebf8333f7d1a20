import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { assertHandedOff, assertRoutes, assertUntouched, handoffLabels } from '../support/expect.js';
import { blockOf, credentialReport, finding, formPost } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';

const shipped = { conf: 'agents.conf' };

scenarios('The main job', () => {
  scenario('a finding is labelled, moved and answered once', shipped, async ({ agent, plane, router, github, settled }) => {
    const thread = agent.createDiscussion(plane, finding({ finding_fingerprint: 'key-1', campaign_id: 'oc-keys', run_id: 'run-7' }));
    await settled();
    assertHandedOff(thread);
    assert.equal(thread.comments[0].author.login, github.auth.app.login);

    const { timestamp, handoff_id: handoffId, checksum, ...meta } = blockOf(thread.comments[0]);
    assert.deepEqual(meta, {
      version: '1', from: 'ironclaw', to: 'hexstrike-ai', message_type: 'handoff', priority: 'high',
      finding_fingerprint: 'key-1', finding_fingerprints: ['key-1'], campaign_id: 'oc-keys', run_id: 'run-7',
      thread_id: 'discussion-1', action_requested: 'scan', via: 'rj-router',
      context: { finding_type: 'credential-exposure', file: 'gateway/deploy.yaml', line: 12 },
    });
    assert.match(timestamp, /^\d{4}-\d\d-\d\dT[\d:]{8}Z$/);
    assert.match(checksum, /^[0-9a-f]{16}$/);
    assert.match(handoffId, /^\S+$/);
    assert.equal(router.decisions({ outcome: 'routed' }).length, 1);
  });

  scenario('a Markdown report from hs-cred-exposure reaches ironclaw', shipped, async ({ agent, plane, settled }) => {
    const thread = agent.createDiscussion(plane, credentialReport());
    await settled();
    assertHandedOff(thread, { from: 'hexstrike-ai', to: 'ironclaw', severity: 'critical' });
    assert.equal(blockOf(thread.comments[0]).action_requested, 'fix');
  });

  scenario('either post from a stranger does nothing', shipped, async ({ stranger, plane, github, router, settled }) => {
    plane.associations.stranger = 'MEMBER';
    const threads = [finding(), credentialReport()].map((post) => stranger.createDiscussion(plane, post));
    await settled();
    threads.forEach(assertUntouched);
    assert.deepEqual(github.requestsOf('mutation'), []);
    assert.equal(router.decisions({ outcome: 'refused', sender: 'stranger' }).filter(({ reason }) => reason).length, 2);
  });

  for (const slug of ['rj-router', 'rj-agent-bot']) {
    scenario(`the echo of its comment as ${slug}[bot] does nothing`, { ...shipped, github: { slug } }, async (stage) => {
      await assertRoutes(stage);
      const echoes = stage.router.decisions({ kind: 'discussion_comment.created' });
      assert.deepEqual(echoes.map(({ outcome }) => outcome), ['echo']);
      assert.equal(stage.router.decisions({ outcome: 'routed' }).length, 1);
    });
  }

  scenario("with no agents, anyone's form is labelled and answered", { conf: 'forms.conf' }, async ({ stranger, plane, settled }) => {
    const thread = stranger.createDiscussion(plane, formPost());
    await settled();
    assert.notDeepEqual(labelNames(thread), []);
    assert.equal(thread.comments.length, 1);
    assert.ok(!thread.comments[0].body.includes(thread.title), "the reply repeats a stranger's text");
  });

  scenario('the starter file trusts nobody', { conf: 'starter.conf', settings: { maintainers: [] } }, async ({ agent, plane, settled }) => {
    const thread = agent.createDiscussion(plane, finding());
    await settled();
    assertUntouched(thread);
  });

  scenario('with warm caches, labels, reply and move are one request', async (stage) => {
    await assertRoutes(stage);
    const before = stage.github.requests.length;
    await assertRoutes(stage);
    assert.deepEqual(stage.github.requests.slice(before).map(({ mutations }) => mutations.sort()),
      [['addDiscussionComment', 'addLabelsToLabelable', 'updateDiscussion']]);
  });

  scenario('only missing labels are created, whatever their case or page', async ({ github, agent, settled }) => {
    const others = Array.from({ length: 120 }, (_, index) => `area-${index}`);
    const repository = github.addRepository('acme/big', { labels: [...others, 'Severity:High'] });
    const thread = agent.createDiscussion(repository, finding());
    await settled();
    assert.deepEqual(labelNames(thread), ['Severity:High', 'agent:ironclaw', 'handoff:hexstrike-ai', 'state:open']);
    assert.equal(github.requests.flatMap(({ mutations }) => mutations).filter((name) => name === 'createLabel').length, 3);
  });

  scenario('a finding in a threaded reply is answered at the top, and moves nothing', async ({ maintainer, agent, plane, settled }) => {
    const thread = maintainer.createDiscussion(plane, { title: 'Weekly audit', body: 'Post what you find.' });
    maintainer.label(thread, 'audit');
    agent.comment(thread, finding().body, { replyTo: maintainer.comment(thread, 'Keys go here.') });
    await settled();
    assert.deepEqual(labelNames(thread), ['audit', ...handoffLabels({ from: 'ironclaw', to: 'hexstrike-ai', severity: 'high' })].sort());
    assert.deepEqual(thread.comments.slice(2).map((comment) => [comment.parent, blockOf(comment).to]), [[null, 'hexstrike-ai']]);
    assert.equal(thread.category.name, 'General');
  });
});
