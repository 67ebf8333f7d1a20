import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before } from 'node:test';
import { launchBrowser, loaded, openPage, signIn, visit } from '../support/browser.js';
import { commands, post, sql } from '../support/operator.js';
import { finding, report } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { team } from '../support/team.js';

let browser;

/** Runs `body(page, team)`, signed in. Requests may fail, since orders are meant to; nothing else may. */
const signedIn = (options, body) => team({ conf: 'agents.conf', ...options }, async (stage) => {
  const { page, faults } = await openPage(browser, stage.router.adminOrigin);
  try {
    await signIn(page, `${stage.router.adminOrigin}/#/rules`, stage.adminToken);
    await loaded(page);
    await body(page, stage);
    assert.deepEqual(faults.filter((fault) => !fault.startsWith('Failed to load resource')), []);
  } finally {
    await page.close();
  }
});

const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const shows = (scope, text) => scope.getByText(text).first().waitFor();
const toast = (page, tone, text) => page.locator(`#toast .${tone}`).filter({ hasText: text }).waitFor();
const handoffs = (page) => page.getByRole('region', { name: 'Handoffs', exact: true });
const open = (page, { number }) => visit(page, `threads/acme/plane/${number}`);
const namesIn = (file, pattern) => [...readFileSync(new URL(`../../src/${file}`, import.meta.url), 'utf8').matchAll(pattern)].map(([, name]) => name);

scenarios("The dashboard's orders", () => {
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  scenario('never reopen work unasked, and leave the real state on the screen', ...signedIn({ pico: { capacity: 0 } }, async (page, stage) => {
    const { hex, agent, settled, admin } = stage;
    const dialog = page.getByRole('dialog');
    const thread = await post(stage, 'Deploy key');
    const offer = await hex.offered();
    const gone = await post(stage, 'Cloud key');
    sql(stage, "UPDATE handoffs SET agent = 'retired' WHERE created_at = (SELECT max(created_at) FROM handoffs)");
    assert.deepEqual((await admin('/api/v1/status')).json.agents.filter(({ removed }) => removed).map(({ name }) => name), ['retired']);

    await open(page, thread);
    await button(page, 'Reassign').click();
    await shows(dialog, '“Deploy key”');
    assert.equal(await page.getByLabel('New agent').inputValue(), '');
    assert.deepEqual(await dialog.locator('option').allTextContents(),
      ['Choose an agent', 'ironclaw (sent this handoff)', 'picoclaw (paused)', 'gateway-direct']);
    hex.respond(offer, 'The key is revoked.');
    await stage.reaches(thread, 'resolved');
    await page.getByLabel('New agent').selectOption('picoclaw');
    await button(dialog, 'Reassign').click();
    await toast(page, 'bad', 'It is resolved now');
    await shows(handoffs(page), /^resolved$/);

    if (!thread.closed) agent.close(thread);
    await settled();
    await page.reload();
    await button(page, 'Offer again').dblclick();
    await shows(dialog, 'It is resolved. This opens the work again.');
    await shows(dialog, 'Its thread is closed.');
    assert.equal((await admin(`/api/v1/handoffs/${offer.handoff_id}`)).json.state, 'resolved');
    await page.route('**/offer', async (route) => {
      await route.fetch();
      await route.abort();
    });
    await button(dialog, 'Offer again').click();
    await toast(page, 'bad', 'may or may not have been carried out');
    await shows(handoffs(page), /^open$/);
    assert.equal((await admin(`/api/v1/handoffs/${offer.handoff_id}`)).json.offers, 2);

    await page.getByRole('link', { name: 'Whole chain' }).click();
    await shows(page, 'Handoffs in acme/plane#1');
    assert.equal(new URL(page.url()).hash, `#/chains/${offer.handoff_id}`);

    sql(stage, "UPDATE handoffs SET agent = 'hexstrike-ai' WHERE agent = 'retired'");
    agent.deleteDiscussion(gone);
    await settled();
    await open(page, gone);
    await shows(handoffs(page), 'Its thread is gone.');
    assert.equal(await handoffs(page).getByRole('button').count(), 0);
  }));

  scenario('are refused once the agent or the thread has changed, and mark a removed agent', ...signedIn({}, async (page, stage) => {
    const { text } = commands(stage);
    const thread = await post(stage, 'Deploy key');
    const { handoff_id: id } = await stage.hex.offered();
    const shown = async () => (await stage.admin(`/api/v1/handoffs/${id}`)).json;
    await open(page, thread);
    await button(page, 'Cancel').click();
    await text('handoffs', 'reassign', id, 'picoclaw');
    await button(page, 'Cancel handoff').click();
    await toast(page, 'bad', 'It is with picoclaw now');
    assert.equal((await shown()).state, 'open');

    await text('handoffs', 'resolve', id);
    await stage.settled();
    if (thread.closed) stage.stranger.reopen(thread);
    await stage.settled();
    await page.reload();
    await button(page, 'Offer again').click();
    stage.maintainer.close(thread);
    await stage.settled();
    await button(page.getByRole('dialog'), 'Offer again').click();
    await toast(page, 'bad', 'Its thread is closed now');
    assert.equal((await shown()).state, 'resolved');

    await post(stage, 'Cloud key');
    sql(stage, `UPDATE handoffs SET agent = 'retired', data = replace(data, 'hexstrike-ai', 'retired') WHERE id <> '${id}';
      UPDATE tallies SET name = replace(name, 'picoclaw', 'retired')`);
    await open(page, { number: 2 });
    await button(page, 'Reassign').waitFor();
    assert.equal(await button(page, 'Offer again').count(), 0);
    for (const path of ['', 'agents']) {
      await visit(page, path);
      await shows(page.getByRole('row', { name: /retired/ }), 'removed');
      assert.match(await text(path || 'status'), /^retired \(removed\) /m);
    }
  }));

  scenario('tell the comments of one thread apart', ...signedIn({}, async (page, stage) => {
    const thread = stage.agent.createDiscussion(stage.plane, { title: 'Audit', body: 'Findings follow.' });
    for (const text of ['The deploy key leaked.', 'The cloud key leaked.']) stage.agent.comment(thread, finding({ text, finding_fingerprint: text }).body);
    await stage.settled();
    await open(page, thread);
    await shows(handoffs(page), '“The deploy key leaked.”');
    await button(handoffs(page).getByRole('row').filter({ hasText: 'cloud' }), 'Resolve').click();
    await shows(page.getByRole('dialog'), '“The cloud key leaked.”');
  }));

  scenario('say what became of a retry, and of how many', ...signedIn({}, async (page, stage) => {
    const { categories } = stage.plane;
    const [category] = categories.splice(categories.findIndex(({ name }) => name === 'Security Advisories'), 1);
    for (const title of ['One', 'Two']) await post(stage, title);
    await visit(page, 'outbox?state=parked');
    await button(page, 'Retry').first().click();
    await toast(page, 'bad', /is parked again: .*Security Advisories/);
    await loaded(page);
    await button(page, 'Retry').nth(1).waitFor();

    await page.getByLabel('Repository').fill('acme/other');
    await button(page, 'Retry all parked').click();
    await toast(page, 'warn', 'Nothing with repository “acme/other” is parked.');
    await page.locator('[aria-disabled]').waitFor({ state: 'detached' });
    await page.getByLabel('Repository').fill('acme/plane');
    await button(page, 'Retry all parked').click();
    await shows(page.getByRole('dialog', { name: 'Retry 2 parked effects?' }), 'with repository “acme/plane”');
    await post(stage, 'Parked after the question');
    categories.push(category);
    await button(page, 'Retry all').click();
    await toast(page, 'good', 'Retried 2 effects: 2 sent.');
    assert.equal((await stage.admin('/api/v1/outbox?state=parked')).json.effects.length, 1);

    await button(page, 'Sign out').click();
    await page.getByLabel('Admin token').waitFor();
    assert.equal(await page.locator('#toast').textContent(), '');
  }));

  scenario("name the finding, and keep a withdrawn push's failure", ...signedIn({}, async (page, stage) => {
    const { json, text } = commands(stage);
    const pushes = async (state) => (await json('outbox', '--kind', 'push', '--state', state)).effects;
    stage.iron.gate = () => ({ status: 503, headers: { 'retry-after': '600' } });
    const findings = [['medium', 'libexpat is outdated'], ['low', 'zlib is outdated']];
    const thread = stage.agent.createDiscussion(stage.plane, report({ from: 'gateway-direct', campaign: 'oc-dep-audit', findings }));
    await stage.router.waitFor(async () => (await pushes('unfinished')).some(({ cause }) => cause), 'a push to fail');
    assert.match(await text('handoffs'), /Report of oc-dep-audit: libexpat is outdated/);
    await open(page, thread);
    await handoffs(page).getByRole('row').filter({ hasText: '“libexpat is outdated”' }).getByRole('button', { name: 'Cancel' }).click();
    await shows(page.getByRole('dialog'), '“libexpat is outdated”');
    await button(page, 'Cancel handoff').click();
    await shows(page, /no longer current after: the receiver answered 503/);
    assert.match((await pushes('dropped'))[0].cause, /^the offer is no longer current after: the receiver answered 503/);
  }));

  scenario('can be given for a thread whose only event is parked', ...signedIn({}, async (page, stage) => {
    sql(stage, stage.database ? 'ALTER TABLE threads ADD CONSTRAINT refusal CHECK (data IS NULL)'
      : "CREATE TRIGGER refusal BEFORE UPDATE ON threads BEGIN SELECT raise(ABORT, 'no'); END");
    const thread = await post(stage, 'Deploy key');
    assert.equal((await commands(stage).json('events', '--thread', 'acme/plane#1')).events.length, 1);
    await open(page, thread);
    await shows(page.getByRole('list', { name: 'Timeline' }), /^parked$/);
    assert.equal(await page.getByRole('alert').count(), 0);
    await page.getByRole('link', { name: 'Why?' }).click();
    await button(page, 'Retry').click();
    await toast(page, 'bad', 'Event 1 is parked again');
    sql(stage, stage.database ? 'ALTER TABLE threads DROP CONSTRAINT refusal' : 'DROP TRIGGER refusal');
    await button(page, 'Retry').click();
    await toast(page, 'good', 'Event 1 is decided as routed');
    await visit(page, 'events');
    await page.getByRole('link', { name: 'opened the discussion' }).waitFor();
  }));

  scenario('have words for every event and effect, and a link signs in on any page', ...signedIn({}, async (page, { router, adminToken }) => {
    const events = namesIn('event/kinds.c', /^ {4}\{"(\w+\.\w+)",/gm);
    const effects = namesIn('routing/effect.c', /\[EFFECT_\w+\] =\s+\{"(\w+)"/g);
    assert.ok(events.includes('handoff.leader_ended') && effects.includes('look_up'));
    const [raw, worded] = await page.evaluate(async (kinds) => {
      const { eventWords, effectKinds } = await import('./assets/words.js');
      return [kinds.map(eventWords).filter((words) => /[._]/.test(words)), effectKinds];
    }, events);
    assert.deepEqual([raw, worded.sort()], [[], effects.sort()]);

    for (const [fragment, rest] of [['#token=T', '#/'], ['#/board#token=T', '#/board'], ['#/events?token=T&search=a', '#/events?search=a'],
      ['#/events?search=a&token=T', '#/events?search=a']]) {
      await button(page, 'Sign out').click();
      await page.goto(`${router.adminOrigin}/${fragment.replace('T', adminToken)}`);
      await loaded(page);
      assert.equal(new URL(page.url()).hash, rest);
    }
    const asked = page.waitForRequest((request) => request.headers().authorization === 'Bearer a+b/c=');
    await page.goto(`${router.adminOrigin}/#token=a+b%2Fc=`);
    await asked;
  }));
});
