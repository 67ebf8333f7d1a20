import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { assertHandedOff, assertUntouched } from '../support/expect.js';
import { blockOf, finding, form, report } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';

const withRules = (...rules) => ({ settings: { rules } });

const accepted = withRules({
  name: 'accepted', match: { senders: 'anyone', form: [{ field: 'Status', is: ['Accepted'] }] },
  labels: ['accepted'], reply: 'Thank you, {{author}}.', category: 'ideas',
});

const duplicate = withRules({
  name: 'duplicate', match: { on: 'discussion.labeled', label_added: 'duplicate' }, remove_labels: ['triage'], close: 'duplicate',
});

const chain = withRules(
  { name: 'late', priority: 3, match: { title: 'crash' }, labels: ['late'] },
  { name: 'shadow', priority: 0, shadow: true, match: { title: 'crash' }, labels: ['shadow'] },
  { name: 'first', priority: 1, continue: true, match: { title: 'crash' }, labels: ['first'], reply: 'One.' },
  { name: 'vetoed', priority: 1, match: { title: 'crash' }, unless: { body: 'start-up' }, labels: ['vetoed'] },
  { name: 'second', priority: 2, match: { title: 'crash' }, labels: ['second'], reply: 'Two.' },
);

scenarios('Rules', () => {
  scenario('a label is removed though it did not exist a moment ago', duplicate, async ({ maintainer, plane, settled }) => {
    for (const labels of [['duplicate'], ['triage', 'duplicate']]) {
      const thread = maintainer.createDiscussion(plane, { title: 'Again', body: 'The same.' });
      for (const label of labels) maintainer.label(thread, label);
      await settled();
      assert.deepEqual(labelNames(thread), ['duplicate']);
    }
  });

  scenario("a form's answer chooses the rule", accepted, async ({ stranger, plane, settled }) => {
    const [yes, no] = ['Accepted', ''].map((Status) => stranger.createDiscussion(plane, { title: 'Plan', body: form({ Status }) }));
    await settled();
    assert.deepEqual([labelNames(yes), yes.category.name, yes.comments.length], [['accepted'], 'Ideas', 1]);
    assert.match(yes.comments[0].body, /^Thank you, @stranger\./);
    assertUntouched(no);
  });

  scenario('a label can remove another and close the thread', duplicate, async ({ maintainer, stranger, plane, settled }) => {
    const thread = stranger.createDiscussion(plane, { title: 'Again', body: 'As before.' });
    maintainer.label(thread, 'triage', 'duplicate');
    await settled();
    assert.deepEqual([labelNames(thread), thread.stateReason], [['duplicate'], 'duplicate']);
  });

  scenario('rules run by priority until one stops, and their replies are one comment', chain, async ({ maintainer, plane, settled }) => {
    const thread = maintainer.createDiscussion(plane, { title: 'A crash', body: 'At start-up.' });
    await settled();
    assert.deepEqual([labelNames(thread), thread.comments.length], [['first', 'second'], 1]);
    assert.match(thread.comments[0].body, /One\.\s+Two\./);
  });

  scenario('a message goes to the agent that it names', async ({ agent, plane, settled }) => {
    const thread = agent.createDiscussion(plane, finding({ to: 'picoclaw' }));
    await settled();
    assertHandedOff(thread, { to: 'picoclaw', category: 'General' });
  });

  scenario("a report's findings for one agent are one handoff", { conf: 'agents.conf' }, async ({ agent, plane, settled }) => {
    const findings = [['low', 'Unpinned action'], ['medium', 'Old parser']];
    const thread = agent.createDiscussion(plane, report({ from: 'hexstrike-ai', campaign: 'xa-upstream-watch', findings }));
    await settled();
    assertHandedOff(thread, { from: 'hexstrike-ai', to: 'picoclaw', severity: 'medium', category: 'General' });
    assert.equal(blockOf(thread.comments[0]).finding_fingerprints.length, 2);
  });

  scenario('a finding that no rule takes is logged as unrouted', async ({ agent, plane, router, settled }) => {
    const thread = agent.createDiscussion(plane, report({ from: 'ironclaw', campaign: 'tidy', findings: [['low', 'Typo']] }));
    await settled();
    assertUntouched(thread);
    assert.deepEqual(router.decisions().map(({ outcome }) => outcome), ['unrouted']);
  });
});
