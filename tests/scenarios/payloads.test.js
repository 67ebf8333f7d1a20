import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { it } from 'node:test';
import Ajv from 'ajv/dist/2020.js';
import { GitHub } from '../github/index.js';
import { stringify } from '../github/json.js';
import { EVENT_PERMISSIONS } from '../github/kinds.js';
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

function workOnCode(github) {
  const [plane, person] = [github.addRepository('acme/plane'), github.as('octocat')];
  const issue = person.createIssue(plane, { title: 'Broken', labels: ['bug'] });
  const pulls = [false, true].map((fork) => person.createPullRequest(plane, { title: 'Mend', branch: 'mend', fork }));
  for (const thread of [issue, ...pulls]) {
    person.edit(thread, { title: 'Fixes #1', body: 'Now with a body.' });
    person.deleteComment(person.editComment(person.comment(thread, 'One'), 'Two'));
    for (const action of ['label', 'unlabel', 'assign', 'setMilestone']) person[action](thread, 'hubot');
    for (const action of ['lock', 'unlock', 'close', 'reopen']) person[action](thread);
  }
  for (const pull of pulls) {
    const { oid } = person.push(plane, 'mend', { fork: pull === pulls[1] });
    for (const conclusion of [null, 'failure', 'success']) person.check(plane, oid, 'test', conclusion);
    person.status(plane, oid, 'deploy', 'pending');
    const review = person.review(pull, 'approved', { comments: [{ path: 'README.md', line: 1, body: 'Why?' }] });
    person.dismissReview(person.editReview(review, 'Fine.'));
    person.deleteComment(person.editComment(review.comments[0], 'Why not?'));
    for (const action of ['convertToDraft', 'markReady', 'merge']) person[action](pull);
  }
  person.deleteIssue(person.transfer(issue, github.addRepository('acme/hangar')));
}

/** Returns a function that lists where a delivery departs from GitHub's published schema of its event and action. */
function schemaChecker() {
  const { components } = createRequire(import.meta.url)('@octokit/openapi-webhooks/generated/api.github.com.json');
  const ajv = new Ajv({ strict: false, allErrors: true, validateFormats: false, validateSchema: false, inlineRefs: false, code: { optimize: false } });
  ajv.addSchema({ components }, 'github');
  return ({ kind, payload }) => {
    const validate = ajv.getSchema(`github#/components/schemas/webhook-${kind.replace(/[._]/g, '-')}`);
    validate(JSON.parse(stringify(payload)));
    return (validate.errors ?? []).map(({ instancePath, message }) => `${kind}: ${instancePath} ${message}`);
  };
}

scenarios('Payloads', () => {
  it("the stand-in's issues, pull requests, reviews and checks fit GitHub's schemas", async (context) => {
    const github = await GitHub.start();
    context.after(() => github.stop());
    github.widen();
    github.webhooks.add({});
    github.webhooks.hold();
    workOnCode(github);
    const { held } = github.webhooks;
    assert.deepEqual(Object.keys(EVENT_PERMISSIONS).filter((name) => !held.some(({ event }) => event === name)), Object.keys(ACTIONS));
    assert.deepEqual([...new Set(held.flatMap(schemaChecker()))], []);
  });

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
