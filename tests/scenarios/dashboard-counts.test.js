// What needs a person, and that each count is the list that it opens: in the API, the commands, the metrics and Chromium.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, before } from 'node:test';
import { launchBrowser, loaded, openPage, signIn, visit } from '../support/browser.js';
import { assertRoutes } from '../support/expect.js';
import { commands, post, sql } from '../support/operator.js';
import { AGENT_LOGIN, block, finding } from '../support/posts.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

let browser;

/** Runs `body(page, refresh)` on the Overview. `refresh()` lets the time pass after which that is read again. */
async function browse({ router, adminToken }, body) {
  const { page, faults } = await openPage(browser, router.adminOrigin);
  try {
    await page.clock.install();
    await signIn(page, router.adminOrigin, adminToken);
    await loaded(page);
    await body(page, () => page.clock.fastForward(5000));
    assert.deepEqual(faults.filter((fault) => !fault.includes('net::ERR_FAILED')), []);
  } finally {
    await page.close();
  }
}

const agentsWith = (worker) => ['ironclaw', 'hexstrike-ai', 'picoclaw']
  .map((name) => ({ name, logins: [AGENT_LOGIN], ...(name === 'hexstrike-ai' && worker) }));
const statusOf = async ({ admin }) => (await admin('/api/v1/status')).json;
const attention = async (stage) => (await statusOf(stage)).attention.map(({ kind }) => kind);
const needs = (stage, kind) => stage.router.waitFor(async () => (await attention(stage)).includes(kind), kind);
const link = (page, name) => page.getByRole('link', { name, exact: true });
const shows = (page, text) => page.getByText(text).first().waitFor();
const rows = (page) => page.locator('tbody tr');

/** Follows a link of the Overview, and gives the list's stated total and its number of rows. */
async function listBehind(page, name) {
  await visit(page, '');
  await visit(page, (await link(page, name).getAttribute('href')).slice(2));
  return [await page.locator('.total').textContent(), await rows(page).count()];
}

scenarios('The dashboard tells the truth', () => {
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  scenario('of a router that is new, wrongly set up, or down', UNSTARTED, async (stage) => {
    const { router } = stage;
    const reload = (settings) => {
      stage.configure({ settings });
      router.signal('SIGHUP');
    };
    stage.configure({ settings: { github: { app_id: '987654' } } });
    await router.start();
    await needs(stage, 'sweep_failed');
    const deliver = (path, headers = { 'X-GitHub-Event': 'ping' }) => fetch(router.webhookOrigin + path, { method: 'POST', headers, body: '{}' });
    await deliver('/scan', {});
    assert.deepEqual(await attention(stage), ['sweep_failed']);
    await deliver('/hook');
    assert.match(await commands(stage).text('status'), /1 request in a row, the last for a wrong path; see 'rj-router doctor'[^]*No event has arrived/);
    await deliver('/webhook');
    await browse(stage, async (page, refresh) => {
      await shows(page, /2 requests in a row, the last for a wrong signature. Run rj-router doctor/);
      await shows(page, /could not be asked for missed deliveries.*Run rj-router doctor/);
      await shows(page, 'No event has arrived yet');
      stage.stranger.createDiscussion(stage.plane, { title: 'Hello', body: 'Some words' });
      await router.waitFor(async () => !(await attention(stage)).includes('deliveries_refused'));

      reload({ rules: [{ name: 'a', handoff: 'nobody' }, { name: 'b', handoff: 'noone' }] });
      await needs(stage, 'reload_failed');
      assert.match(await commands(stage).text('status'), /nobody[^]*noone/);
      await visit(page, 'rules');
      assert.match(await page.locator('main').innerText(), /was refused[^]*nobody[^]*noone/);

      await page.route('**/api/**', (route) => route.abort());
      await visit(page, '');
      await shows(page, 'Still trying');
      await page.unroute('**/api/**');
      await refresh();
      await shows(page, 'noone');
      assert.doesNotMatch(await page.locator('main').innerText(), /not in force|Still trying|No event has arrived/);

      reload({});
      await router.waitFor(async () => (await statusOf(stage)).config.in_force);
      assert.ok(!(await statusOf(stage)).config.problems?.length);
    });
  });

  scenario('of escalations, as they are settled', {
    settings: {
      agents: agentsWith({ acknowledge_within: '100ms', attempts: 1 }),
      rules: [{ name: 'spam', match: { title: 'Buy' }, handoff: 'picoclaw', close: 'outdated' }, { name: 'all', match: { title: 'late' }, handoff: 'hexstrike-ai' }],
    },
  }, async (stage) => {
    const { json, titles } = commands(stage);
    const closed = await post(stage, 'late, closed');
    await post(stage, 'late, open');
    await post(stage, 'Buy');
    stage.agent.createDiscussion(stage.plane, { title: 'Help', body: block({ from: 'ironclaw', message_type: 'escalate' }) });
    await stage.router.waitFor(async () => (await statusOf(stage)).attention[0]?.count === 3);
    stage.maintainer.close(closed);
    await stage.settled();
    assert.deepEqual(await titles('--state', 'escalated', '--unsettled'), ['Help', 'late, open']);
    assert.equal((await json('handoffs', '--agent', 'picoclaw')).handoffs[0].thread_state, 'closed');
    await browse(stage, async (page, refresh) => {
      assert.deepEqual(await listBehind(page, '2 handoffs are escalated'), ['2 handoffs', 2]);
      assert.deepEqual(await listBehind(page, '1 escalated for hexstrike-ai'), ['1 handoff', 1]);
      assert.deepEqual(await listBehind(page, '1 escalated for no agent'), ['1 handoff', 1]);
      await visit(page, 'handoffs?state=escalated');
      await shows(page, 'acme/plane#1 · closed');

      await visit(page, '');
      await link(page, '0 to decide').focus();
      const [help, late] = (await json('handoffs', '--state', 'escalated', '--unsettled')).handoffs;
      await json('handoffs', 'cancel', help.id);
      assert.equal((await json('handoffs', 'reassign', late.id, 'picoclaw')).overdue, false);
      await refresh();
      await shows(page, 'Nothing needs a person');
      assert.equal(await page.locator(':focus').innerText(), '0 to decide');
      assert.match((await stage.admin('/metrics')).text, /^rj_router_handoffs_overdue\{agent="picoclaw"\} 0$/m);

      await link(page, 'ironclaw').focus();
      stage.configure({ settings: { agents: agentsWith({ capacity: 7 }).reverse() } });
      stage.router.signal('SIGHUP');
      await stage.router.waitFor(async () => (await statusOf(stage)).config.reloads_applied > 0);
      await refresh();
      await shows(page, 'capacity 7');
      assert.equal(await page.locator(':focus').innerText(), 'ironclaw');
    });
  });

  scenario('of the outbox', UNSTARTED, async (stage) => {
    const { json } = commands(stage);
    const down = createServer((_, response) => response.writeHead(503, { Connection: 'close' }).end()).listen(0, '127.0.0.1').unref();
    await once(down, 'listening');
    const worker = {
      aliases: ['hex'],
      token_file: stage.write('hex.token', 'a-token-of-sufficient-length-0123456789'),
      push: { url: `http://127.0.0.1:${down.address().port}/`, secret_file: stage.write('push.secret', 'a-secret-of-sufficient-length-0123456789') },
    };
    const rules = [{ name: 'all', match: { label_contains: 'credential' }, handoff: 'hexstrike-ai', category: 'Nowhere' }];
    stage.configure({ settings: { agents: agentsWith(worker), rules } });
    await stage.router.start();
    for (const title of ['a', 'b']) stage.agent.createDiscussion(stage.plane, finding({ title, finding_fingerprint: title }));
    await needs(stage, 'failing_lanes');
    await stage.router.waitFor(async () => {
      const { outbox } = await statusOf(stage);
      return outbox.parked === 2 && outbox.pending === 2;
    });
    await browse(stage, async (page) => {
      assert.deepEqual(await listBehind(page, '2 to send'), ['2 effects', 2]);
      await visit(page, 'outbox?agent=hex');
      assert.equal(await rows(page).count(), 4);
      await visit(page, 'outbox?thread=acme/plane%231');
      assert.equal(await page.getByLabel('Thread').inputValue(), 'acme/plane#1');

      assert.deepEqual(await listBehind(page, '2 effects are parked'), ['2 effects', 2]);
      await page.getByLabel('Thread').fill('acme/plane#2');
      await page.getByRole('button', { name: 'Retry all parked' }).click();
      const retries = [];
      page.on('response', (response) => response.url().endsWith('/retry') && retries.push(response.json()));
      await page.getByRole('dialog', { name: 'Retry 1 parked effect?' }).getByRole('button', { name: 'Retry all' }).click();
      await page.getByText(/parked again/).waitFor();
      assert.deepEqual((await Promise.all(retries)).map(({ thread }) => thread), ['acme/plane#2']);
    });
    await stage.router.waitFor(async () => {
      const { effects } = await json('outbox', '--kind', 'push');
      for (const { id } of effects) await stage.run('outbox', '--url', stage.router.adminOrigin, 'drop', `${id}`);
      return !effects.length;
    });
    assert.deepEqual([(await attention(stage)).includes('failing_lanes'), (await statusOf(stage)).lanes ?? []], [false, []]);
  });

  scenario('of events, with and without echoes', async (stage) => {
    await assertRoutes(stage);
    await stage.settled();
    for (const [query, total] of [['', 7], ['echoes=false', 1], ['outcome=echo', 6], ['outcome=echo&echoes=false', 0], ['source=webhook&echoes=false', 1]]) {
      const { json } = await stage.admin(`/api/v1/events?total=true&${query}`);
      assert.deepEqual([json.total, json.events.length], [total, total], query);
    }
  });

  scenario('of events, and keeps the place in their list', async (stage) => {
    const threads = Array.from({ length: 60 }, (_, at) => stage.stranger.createDiscussion(stage.plane, { title: `Question ${at}`, body: 'How?' }));
    await stage.settled();
    const { url } = (await stage.admin(`/api/v1/threads/acme/plane/${threads[0].number}`)).json;
    await browse(stage, async (page) => {
      for (const search of ['acme/plane#1', url]) {
        await visit(page, `events?search=${encodeURIComponent(search)}`);
        assert.deepEqual(await page.locator('td[data-label="Conversation"]').allTextContents(), ['acme/plane#1']);
      }
      await visit(page, 'events');
      assert.deepEqual([await page.locator('.total').innerText(), await rows(page).count()], ['60 events', 50]);
      await visit(page, 'events?search=Question');
      assert.deepEqual([await page.locator('.total').innerText(), await rows(page).count()], ['60 events', 50]);
      await page.getByRole('button', { name: 'Show older' }).click();
      await link(page, 'acme/plane#1').click();
      await page.getByRole('list', { name: 'Timeline' }).waitFor();
      await page.goBack();
      await shows(page, 'That is all.');
      assert.equal(await rows(page).count(), 60);
      assert.ok((await link(page, 'acme/plane#1').boundingBox()).y < page.viewportSize().height);

      sql(stage, `WITH RECURSIVE numbers(n) AS (SELECT 1000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 26000)
        INSERT INTO events (id, thread_id, received_at, source, kind, thread)
        SELECT n, thread_id, received_at, source, kind, thread FROM numbers, events WHERE id = 1`);
      await visit(page, 'events');
      assert.equal(await page.locator('.total').innerText(), '25,061 events');
      let requests = 0;
      page.on('request', (request) => (requests += Number(request.url().includes('search=zzz'))));
      await visit(page, 'events?search=zzz');
      await shows(page, 'Nothing matches so far');
      assert.equal(requests, 4);
      await page.getByRole('button', { name: 'Show older' }).click();
      await shows(page, 'Nothing matches these filters');
    });
  });
});
