import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { withTokens } from '../support/mcp.js';
import { replaceStore } from '../support/operator.js';
import { AGENT_LOGIN, finding, responseSaying } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';

const WITH_INBOXES = withTokens({
  settings: { agents: ['ironclaw', 'hexstrike-ai'].map((name) => ({ name, logins: [AGENT_LOGIN] })) },
});
const RESPONSE = responseSaying('Rotated.');

const command = ({ run, router }, ...args) => run('backfill', '--url', router.adminOrigin, ...args);
const states = async ({ admin }) => (await admin('/api/v1/handoffs')).json.handoffs.map(({ state }) => state).sort();

/** The kinds of effect that each thread is left with. */
async function backfill(stage, ...args) {
  const { status, stdout, stderr } = await command(stage, 'acme/plane', '--since', '1h', '--json', ...args);
  assert.equal(status, 0, stderr);
  await stage.settled();
  return JSON.parse(stdout).threads.map(({ effects }) => effects.map(({ kind }) => kind).sort());
}

/** Makes `change()` with no trace in the delivery log. */
function unheard({ withheld }, change) {
  let result;
  withheld(() => (result = change()));
  return result;
}

async function loseStore(stage) {
  const { router, github } = stage;
  await router.stop();
  replaceStore(stage);
  github.webhooks.attempts.length = 0;
  await router.start();
}

scenarios('Backfill', () => {
  scenario('it previews, acts with --apply, and repeats nothing', WITH_INBOXES, async (stage) => {
    const thread = unheard(stage, () => stage.agent.createDiscussion(stage.plane, finding()));
    const preview = await command(stage, 'acme/plane', '--since', '7d');
    assert.match(preview.stdout, /acme\/plane#1\n[^]*inbox: an offer to hexstrike-ai[^]*1 of 1. Nothing was changed/);
    assert.match(preview.stderr, /Threads read: 1 of 1/);
    await stage.settled();
    assert.deepEqual([await states(stage), stage.router.decisions(), stage.github.requestsOf('mutation')], [[], [], []]);

    assert.deepEqual(await backfill(stage, '--apply'), [['comment', 'inbox', 'labels', 'move']]);
    assert.ok(labelNames(thread).includes('handoff:hexstrike-ai'));
    const mutations = stage.github.requestsOf('mutation').length;
    assert.deepEqual(await backfill(stage, '--apply'), [[]]);
    await loseStore(stage);
    assert.deepEqual(await backfill(stage, '--apply'), [[]]);
    assert.deepEqual(await states(stage), ['open']);
    assert.equal(stage.github.requestsOf('mutation').length, mutations);
    assert.equal(thread.comments.length, 1);
  });

  scenario('an answer behind pages of comments and replies spares the comment and the offer', WITH_INBOXES, async (stage) => {
    const { agent, stranger, plane } = stage;
    const thread = unheard(stage, () => {
      const made = agent.createDiscussion(plane, finding());
      const replyTo = Array.from({ length: 105 }, () => stranger.comment(made, 'Me too')).at(-1);
      for (let i = 0; i < 110; i++) stranger.comment(made, 'And me', { replyTo });
      agent.comment(made, RESPONSE, { replyTo });
      return made;
    });
    assert.deepEqual(await backfill(stage, '--apply'), [['labels']]);
    assert.deepEqual(await states(stage), ['resolved']);
    assert.ok(labelNames(thread).includes('state:resolved'));
  });

  scenario('a new store learns of an escalation, and calls nobody again', {
    ...WITH_INBOXES,
    settings: { agents: WITH_INBOXES.settings.agents.map((agent) => ({ ...agent, acknowledge_within: '50ms', attempts: 1 })) },
  }, async (stage) => {
    const thread = stage.agent.createDiscussion(stage.plane, finding());
    await stage.router.waitFor(() => labelNames(thread).includes('state:escalated'));
    await stage.settled();
    await loseStore(stage);
    assert.deepEqual(await backfill(stage, '--apply'), [[]]);
    assert.deepEqual([await states(stage), thread.comments.length], [['escalated'], 2]);
  });

  for (const edits of [false, true]) {
    scenario(`a wider rule takes what went unrouted, but no ${edits ? 'edited ' : ''}post that was handed on`, WITH_INBOXES, async (stage) => {
      const { agent, plane, github, router, configure, settled } = stage;
      const leak = { context: { finding_type: 'secret-leak' } };
      const escalated = agent.createDiscussion(plane, finding(leak));
      agent.createDiscussion(plane, finding({ ...leak, message_type: 'report', text: '### Findings\n- **[high]** A secret' }));
      await settled();
      github.world.clockSkew += 2000;
      if (edits) agent.editDiscussion(escalated, { body: `Again. ${escalated.body}` });
      await settled();
      configure({ settings: { ...WITH_INBOXES.settings, rules: [{ name: 'all', match: { from: 'ironclaw' }, handoff: 'hexstrike-ai' }] } });
      await router.restart();
      stage.maintainer.createLabel(plane, { name: 'triage' });
      for (const thread of plane.discussions) stage.maintainer.label(thread, 'triage');
      assert.deepEqual(await backfill(stage, '--apply'), [[], ['comment', 'inbox', 'labels']]);
      assert.deepEqual(await states(stage), ['escalated', 'open']);
    });
  }

  scenario('a missed answer to a known handoff reaches its sender', WITH_INBOXES, async (stage) => {
    const thread = stage.agent.createDiscussion(stage.plane, finding());
    await stage.settled();
    unheard(stage, () => stage.agent.comment(thread, RESPONSE));
    assert.deepEqual(await backfill(stage, '--apply'), [['inbox', 'labels']]);
    await loseStore(stage);
    assert.deepEqual(await backfill(stage, '--apply'), [[]]);
    assert.deepEqual(await states(stage), ['resolved']);
  });

  scenario('a fresh store respects a close, and leaves a label to a person', WITH_INBOXES, async (stage) => {
    const [labelled, closed] = ['One', 'Two'].map((title) => stage.agent.createDiscussion(stage.plane, finding({ title })));
    await stage.settled();
    stage.maintainer.createLabel(stage.plane, { name: 'state:resolved' });
    stage.maintainer.label(labelled, 'state:resolved');
    stage.maintainer.close(closed);
    await stage.settled();
    await loseStore(stage);
    assert.deepEqual(await backfill(stage, '--apply'), [['labels'], []]);
    assert.deepEqual(await states(stage), ['cancelled', 'escalated']);
  });

  scenario('a post that a stranger edited is not trusted', async (stage) => {
    unheard(stage, () => {
      const thread = stage.agent.createDiscussion(stage.plane, { title: 'Notes', body: 'Nothing yet.' });
      stage.stranger.editDiscussion(thread, { body: finding().body });
    });
    assert.deepEqual(await backfill(stage, '--apply'), [[]]);
    assert.deepEqual(await states(stage), []);
  });

  scenario('it pages through threads, leaves old ones, and outlasts a failed query', async (stage) => {
    const threads = unheard(stage, () => Array.from({ length: 103 }, () => (
      stage.stranger.createDiscussion(stage.plane, { title: 'Hello', body: 'World' })
    )));
    threads[0].updatedAt -= 2 * 3600_000;
    const fault = stage.github.faults.inject('error-before', { when: ({ kind }) => kind === 'query' });
    assert.equal((await backfill(stage)).length, 102);
    assert.equal(fault.hits, 1);
  });

  scenario('what it cannot do is named', async (stage) => {
    assert.match((await command(stage, 'acme/plane')).stderr, /--since must say/);
    assert.match((await command(stage, 'other/repo', '--since', '1d')).stderr, /other\/repo is not in repositories/);
    const missing = await command(stage, 'acme/nothing', '--since', '1d');
    assert.equal(missing.status, 1);
    assert.match(missing.stderr, /acme\/nothing cannot be read/);
  });
});
