import assert from 'node:assert/strict';
import { examples } from '../github/payloads.js';
import { assertHandedOff, assertRoutes } from '../support/expect.js';
import { blockOf, finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';

const ACTIONS = {
  discussion: ['answered', 'category_changed', 'closed', 'created', 'deleted', 'edited', 'labeled', 'locked', 'pinned',
    'reopened', 'transferred', 'unanswered', 'unlabeled', 'unlocked', 'unpinned'],
  discussion_comment: ['created', 'deleted', 'edited'],
};

function doEverything({ maintainer, plane, github }) {
  const thread = maintainer.createDiscussion(plane, { title: 'A question', body: 'Why?' });
  maintainer.editDiscussion(thread, { title: 'The question' });
  maintainer.move(thread, 'Q&A');
  const comment = maintainer.comment(thread, 'Because.');
  maintainer.editComment(comment, 'Just because.');
  for (const action of ['markAnswer', 'unmarkAnswer', 'deleteComment']) maintainer[action](comment);
  for (const action of ['label', 'unlabel']) maintainer[action](thread, 'help');
  for (const action of ['pin', 'unpin', 'lock', 'unlock', 'close', 'reopen']) maintainer[action](thread);
  maintainer.deleteDiscussion(maintainer.transfer(thread, github.addRepository('acme/hangar')));
}

scenarios('Payloads', () => {
  scenario("each of GitHub's published examples is taken and decided", {
    settings: { repositories: ['Codertocat/*', 'octo-org/*'], maintainers: ['Codertocat'] },
  }, async ({ deliver, router }) => {
    assert.ok(examples.length >= 19);
    const seen = new Set();
    for (const [index, { event, payload }] of examples.entries()) {
      const { action, repository, discussion, sender } = payload;
      const response = await deliver({ event, payload, guid: `example-${index}` });
      // One edit is published twice, with and without its reactions. It is still one event.
      const substance = JSON.stringify([event, payload], (key, value) => (key === 'reactions' ? undefined : value));
      assert.equal(response.status, seen.has(substance) ? 200 : 202, `${event}.${action}: ${response.text}`);
      if (seen.has(substance)) continue;
      seen.add(substance);
      const decision = await router.decision({ delivery: `example-${index}` });
      assert.deepEqual([decision.kind, decision.thread, decision.sender],
        [`${event}.${action}`, `${repository.full_name}#${discussion.number}`, sender.login]);
    }
  });

  scenario('every action of both events is decided', async (stage) => {
    doEverything(stage);
    await stage.settled();
    const kinds = Object.entries(ACTIONS).flatMap(([event, actions]) => actions.map((action) => `${event}.${action}`));
    assert.deepEqual(stage.router.decisions().filter(({ delivery }) => delivery).map(({ kind }) => kind).sort(), kinds);
  });

  scenario('a new action, a null body and a deleted author are taken', async ({ maintainer, plane, withheld, deliver, router }) => {
    const payload = withheld(() => maintainer.createDiscussion(plane, { title: 'Hello', body: 'World' }));
    const variants = {
      action: { ...payload, action: 'starred' },
      body: { ...payload, discussion: { ...payload.discussion, body: null } },
      author: { ...payload, discussion: { ...payload.discussion, user: null } },
    };
    for (const [guid, variant] of Object.entries(variants)) {
      assert.equal((await deliver({ payload: variant, guid })).status, 202, guid);
      assert.notEqual((await router.decision({ delivery: guid })).outcome, 'routed');
    }
  });

  scenario('a post with CRLF, as long as GitHub allows, is routed', async ({ agent, plane, settled }) => {
    const { title, body } = finding({ text: '🔑'.repeat(65_000) });
    const thread = agent.createDiscussion(plane, { title, body: body.replaceAll('\n', '\r\n') });
    await settled();
    assertHandedOff(thread);
  });

  scenario('accents and emoji, in posts, blocks and labels, are routed', async ({ github, agent, plane, settled }) => {
    github.world.addLabel(plane, { name: 'bug 🐛', description: 'Ça ne marche pas' });
    const context = { finding_type: 'credential-exposure', file: 'café/鍵.yaml' };
    const thread = agent.createDiscussion(plane, finding({ title: 'Clé publiée 🔑', text: 'Voilà.', context }));
    await settled();
    assertHandedOff(thread);
    assert.equal(blockOf(thread.comments[0]).context.file, context.file);
  });

  // Past 2^53 a double cannot tell neighbours apart, and would mint a token for an installation that is not there.
  for (const power of [31n, 53n, 62n]) {
    scenario(`ids past 2^${power} are exact`, { github: { firstId: 2n ** power } }, async (stage) => {
      await assertRoutes(stage);
      await assertRoutes(stage, stage.github.addRepository('acme/hangar'));
      await assertRoutes(stage);
      assert.deepEqual(stage.github.requestsOf('token').map(({ status }) => status), [201]);
    });
  }
});
