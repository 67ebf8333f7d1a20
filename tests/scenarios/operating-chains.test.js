// What the commands and the dashboard show of issues and pull requests.
import assert from 'node:assert/strict';
import { launchBrowser, loaded, openPage, signIn, visit } from '../support/browser.js';
import { commands, savedStore } from '../support/operator.js';
import { pipeline } from '../support/pipeline.js';
import { scenario, scenarios } from '../support/scenario.js';

/** A pull request whose checks have failed, and whose review asks for changes. */
const reviewed = (body) => pipeline({ checks: { required: ['quince-lint'] } }, async (stage) => {
  const issue = stage.file();
  await stage.settled();
  const pull = stage.propose(issue);
  stage.actions.check(stage.plane, pull.head.oid, 'quince-lint', 'failure');
  await stage.implementer.offered(2);
  stage.reviewer.account.review(pull, 'changes_requested', { body: 'Quince review.', comments: [{ path: 'src/parser.c', line: 7, body: 'Quince remark.' }] });
  await stage.settled();
  await body({ ...stage, ...commands(stage), pull });
});

scenarios('An operator of a pipeline', () => {
  scenario('reads an issue, its pull request and their handoffs', ...reviewed(async ({ text, json, pull }) => {
    const head = pull.head.oid;
    assert.match(await text('thread', 'acme/plane#1'), /\/issues\/1\n {2}pull request 2: open\n/);
    const transcript = await text('thread', 'https://github.com/acme/plane/pull/2');
    for (const line of [`/pull/2\n  pull request: work-1 into main, at ${head}; checks failed\n  in the chain of issue 1\n`, `commit: ${head}; failed: quince-lint`,
      `| Quince review.\n  review: changes_requested, of ${head}`, '| Quince remark.\n  on src/parser.c, line 7']) assert.ok(transcript.includes(line), `${line}\n${transcript}`);
    assert.equal((await json('thread', 'acme/plane#2')).kind, 'pull_request');
    const [fix, first] = (await json('handoffs')).handoffs;
    assert.deepEqual([fix.chain, fix.done_when, fix.commit, first.done_when], [first.id, 'push', head, 'pull_request']);
    assert.match(await text('handoffs', 'show', fix.id), new RegExp(`Done when:? +push\nCommit:? +${head}\nChain:? +${first.id}`));
    assert.match(await text('events', '--source', 'look-up'), /checks\.failed/);
    assert.match(await text('events', '--kind', 'chain.pull_request'), /plane#1/);
  }));

  scenario('is called for a look-up that GitHub refuses, and finds the event that waits', ...reviewed(async (stage) => {
    const { text, json, github, pull, reviewer, settled } = stage;
    const { permissions } = stage.plane.installation;
    reviewer.account.review(pull, 'changes_requested', { body: 'More.' });
    delete permissions.pull_requests;
    await settled();
    assert.match(await text('status'), /Needs a person:\n.*parked; see 'rj-router outbox --state parked'/);
    const [parked] = (await json('outbox', '--state', 'parked', '--kind', 'look_up')).effects;
    assert.match(parked.fix, /permissions to read Pull requests/);
    assert.match(await text('events', '--outcome', 'waiting'), /pull_request_review\.submitted/);
    github.widen();
    await text('outbox', 'retry', `${parked.id}`);
    await settled();
    assert.deepEqual((await json('events', '--outcome', 'waiting')).events, []);
  }));

  scenario("forgets a pull request's reviews and checks", ...reviewed(async (stage) => {
    assert.match(await stage.text('thread', 'acme/plane#2'), /quince/i);
    await stage.text('forget', 'acme/plane#2');
    await stage.router.stop();
    assert.equal(/.{0,200}quince.{0,80}/is.exec(savedStore(stage).toString())?.[0], undefined);
  }));

  scenario("forgets what instructions quote, and keeps the rule's own words", ...pipeline({
    rules: [{ name: 'all', match: { type: 'plain' }, handoff: 'spare', instructions: 'Do #{{number}}: {{title}} {{body}}' }],
  }, async (stage) => {
    stage.maintainer.createIssue(stage.plane, { title: 'Quince', body: 'More quince.' });
    assert.equal((await stage.spare.offered()).instructions, 'Do #1: Quince More quince.');
    await stage.settled();
    await commands(stage).text('forget', 'acme/plane#1');
    await commands(stage).text('handoffs', 'offer', stage.spare.offers[0].handoff_id);
    assert.equal((await stage.spare.offered(2)).instructions.trim(), 'Do #1:');
  }));

  scenario('follows the chain on the dashboard', ...reviewed(async ({ router, adminToken, pull }) => {
    const browser = await launchBrowser();
    try {
      const { page, faults } = await openPage(browser, router.adminOrigin);
      const overflow = [{ owner: 'acme', count: 3, last_at: new Date().toISOString() }];
      await page.route('**/api/v1/status', async (route) => {
        const response = await route.fetch();
        await route.fulfill({ response, json: { ...await response.json(), overflow } });
      });
      await signIn(page, router.adminOrigin, adminToken);
      await loaded(page);
      await page.getByText('3 handoffs and replies for strangers were held back under acme').waitFor();
      await visit(page, 'threads/acme/plane/1');
      await page.getByRole('region', { name: 'Pull requests' }).getByRole('link', { name: '#2' }).click();
      await page.getByText('src/parser.c:7').first().waitFor();
      await loaded(page);
      const shown = await page.locator('main').innerText();
      for (const words of ['work-1', 'changes requested', 'failed: quince-lint', `done on a push · at ${pull.head.oid.slice(0, 7)}`]) assert.ok(shown.includes(words), words);
      assert.match(await page.getByRole('link', { name: 'View on GitHub' }).first().getAttribute('href'), /\/pull\/2$/);
      assert.deepEqual(faults, []);
    } finally {
      await browser.close();
    }
  }));
});
