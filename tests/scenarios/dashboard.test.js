import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { after, before } from 'node:test';
import { launchBrowser, loaded, NARROW, openPage, pagesOf, signIn, visit } from '../support/browser.js';
import { post, sql } from '../support/operator.js';
import { finding } from '../support/posts.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';
import { withTeam } from '../support/team.js';
import { MARKUP, withTraffic } from '../support/traffic.js';

let browser;

/** Runs `body(page, faults)`. A fault that it provokes it must take with expectFault(); any other fails it. */
async function browse(origin, options, body) {
  const { page, faults } = await openPage(browser, origin, options);
  try {
    await body(page, faults);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

async function expectFault({ router }, faults, pattern) {
  await router.waitFor(() => faults.length > 0, 'a message on the console');
  assert.match(faults.shift(), pattern);
}

/** A scenario on traffic, which starts signed in on the overview. */
const signedIn = (body, options) => [{ start: false }, withTraffic((team) => (
  browse(team.router.adminOrigin, options, async (page, faults) => {
    await signIn(page, team.router.adminOrigin, team.adminToken);
    await loaded(page);
    await body(page, team, faults);
  })
))];

async function withServer(handle, body) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    await body(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

const link = (scope, name) => scope.getByRole('link', { name });
const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const region = (page, name) => page.getByRole('region', { name, exact: true });
const shows = (scope, text) => scope.getByText(text).first().waitFor();

/** The texts of the cells of a table's column. */
const column = (scope, title) => scope.locator(`td[data-label="${title}"]`).allTextContents();
const rowWith = (scope, text) => scope.getByRole('row').filter({ hasText: text });
const sum = (numbers) => numbers.reduce((total, each) => total + Number(each), 0);
const eventIds = async (page) => (await column(page, 'Event')).map((text) => Number(/(\d+) · /.exec(text)[1]));

async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; presses < 40; presses++) {
    if (await target.evaluate((element) => element.matches(':focus-visible'))) return;
    await page.keyboard.press('Tab');
  }
  assert.fail(`Tab does not reach ${target}`);
}

scenarios('The dashboard', () => {
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  scenario("signs in and out under a proxy's sub-path, and updates by itself", async (stage) => {
    const strays = [];
    const proxy = (incoming, outgoing) => {
      const { url, method, headers } = incoming;
      if (!url.startsWith('/ops/router/')) strays.push(url);
      const onward = request(stage.router.adminOrigin + url.replace('/ops/router', ''), { method, headers, agent: false }, (answer) => (
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers))
      ));
      incoming.pipe(onward.on('error', () => outgoing.destroy()));
    };
    await withServer(proxy, (origin) => browse(origin, {}, async (page, faults) => {
      await page.clock.install();
      await signIn(page, `${origin}/ops/router/#/handoffs`, 'wrong');
      await shows(page.getByRole('alert'), 'does not accept this token');
      await expectFault(stage, faults, /status of 401/);
      await page.getByLabel('Admin token').fill(stage.adminToken);
      await button(page, 'Sign in').click();
      await shows(page, 'No handoffs yet');
      assert.equal(page.url(), `${origin}/ops/router/#/handoffs`);

      await link(page, 'Overview').click();
      await link(page, '0 open for hexstrike-ai').waitFor();
      stage.agent.createDiscussion(stage.plane, finding());
      await stage.settled();
      await page.clock.fastForward(5000);
      await link(page, '1 open for hexstrike-ai').waitFor();

      await button(page, 'Sign out').click();
      await page.reload();
      await page.getByLabel('Admin token').waitFor();
      assert.deepEqual(strays, []);
    }));
  });

  scenario('follows a conversation to its trace, and tries other rules on it', ...signedIn(async (page, team, faults) => {
    await link(page, 'Handoffs').click();
    await link(page, team.threads.cycle.title).first().click();
    const timeline = page.getByRole('list', { name: 'Timeline' });
    await shows(timeline, 'The history is rewritten');
    assert.match(await timeline.innerText(), /private deploy key[^]*ironclaw → hexstrike-ai[^]*key is revoked[^]*hexstrike-ai → ironclaw/);
    assert.equal(await link(page, 'View on GitHub').first().getAttribute('href'), (await team.admin('/api/v1/threads/acme/plane/1')).json.url);

    await link(timeline, 'Why?').first().click();
    await shows(region(page, 'Rule trace'), 'matched');
    assert.match(await region(page, 'Rule trace').innerText(), /serious-security[^]*wanted “security”[^]*credentials[^]*matched/);

    await link(page, 'Try in the playground').click();
    await shows(region(page, 'What would happen'), 'ironclaw → hexstrike-ai');
    const run = async (rules) => {
      await page.getByLabel('Scratch rules').fill(rules);
      await button(page, 'Run').click();
    };
    await run('rules = (\n{ name = "mine"; handoff = "picoclow"; });');
    await shows(region(page, 'Result'), 'did you mean "picoclaw"');
    await expectFault(team, faults, /status of 400/);
    await page.getByLabel('What to try').selectOption('');
    await page.getByLabel('Post', { exact: true }).fill(finding().body);
    await run('rules = ({ name = "mine"; handoff = "picoclaw"; });');
    await shows(region(page, 'What would happen'), 'ironclaw → picoclaw');
    assert.equal(await region(page, 'From the public').count(), 0);
    await page.getByLabel('Post', { exact: true }).fill('### Status\n\nAccepted');
    await run('rules = ({ name = "mine"; labels = "accepted"; }, { name = "rest"; match = { senders = "anyone"; }; labels = "triage"; });');
    await shows(region(page, 'From the public'), '+triage');
    assert.match(await region(page, 'What would happen').innerText(), /octocat\s+maintainer\s+assumed[^]*\+accepted/);
    assert.ok((await team.admin('/api/v1/rules')).json.rules.every(({ name }) => name !== 'mine'));
  }));

  scenario('retries a parked effect by keyboard, and reassigns and cancels', ...signedIn(async (page, { threads, router, iron, pico, admin }) => {
    assert.notEqual(threads.parked.category.name, 'Security Advisories');
    for (const target of [link(page, '1 effect is parked'), button(page, 'Retry')]) {
      await tabTo(page, target);
      await page.keyboard.press('Enter');
    }
    await router.waitFor(() => threads.parked.category.name === 'Security Advisories');
    await shows(page, 'Nothing matches these filters');

    await visit(page, `threads/acme/plane/${threads.queued.number}`);
    await button(page, 'Reassign').click();
    await page.getByLabel('New agent').selectOption(pico.name);
    await button(page.getByRole('dialog'), 'Reassign').click();
    await router.waitFor(() => pico.offers.some(({ number }) => number === threads.queued.number));
    await shows(region(page, 'Handoffs'), `${iron.name} → ${pico.name}`);
    await button(page, 'Cancel').click();
    await button(page, 'Cancel handoff').click();
    await shows(region(page, 'Handoffs'), /^cancelled$/);
    const { handoffs } = (await admin('/api/v1/handoffs?state=cancelled')).json;
    assert.deepEqual(handoffs.map(({ title, agent }) => [title, agent]), [[threads.queued.title, pico.name]]);
  }));

  scenario('resolves a handoff, but not from a page that is out of date', ...signedIn(async (page, team, faults) => {
    const { threads, pico, admin } = team;
    await visit(page, `threads/acme/plane/${threads.escalated.number}`);
    const [{ id }] = (await admin(`/api/v1/handoffs?state=escalated&agent=${pico.name}`)).json.handoffs;
    await admin(`/api/v1/handoffs/${id}/cancel`, { method: 'POST' });
    await button(page, 'Offer again').click();
    await shows(page, /It is cancelled now, and the order was given while it was escalated/);
    await expectFault(team, faults, /409/);

    await visit(page, `threads/acme/plane/${threads.queued.number}`);
    await button(page, 'Resolve').click();
    await button(page, 'Resolve handoff').click();
    await shows(region(page, 'Handoffs'), /last order: resolve by an operator, via dashboard/);
    assert.match(await page.getByText('last order: resolve').innerText(), /via dashboard, \d+ \w+, \d\d:\d\d:\d\d$/);
    assert.doesNotMatch(await page.locator('main').innerText(), /\[object /);
    await shows(page, /^resolve by an operator, via dashboard/);
  }));

  scenario('offers a handoff again, and drops an effect after asking', ...signedIn(async (page, { threads, router, pico, admin }) => {
    const offers = () => pico.offers.filter(({ number }) => number === threads.escalated.number).length;
    const earlier = offers();
    await link(page, `1 escalated for ${pico.name}`).click();
    await link(page, threads.escalated.title).click();
    await button(page, 'Offer again').click();
    await shows(page, `The handoff is now open, with ${pico.name}.`);
    await router.waitFor(() => offers() > earlier, 'another offer');
    await shows(region(page, 'Handoffs'), /^open$/);

    const effects = async (state) => (await admin(`/api/v1/outbox?state=${state}`)).json.effects.map(({ id }) => id);
    const [parked] = await effects('parked');
    await visit(page, 'outbox?state=parked');
    await button(page, 'Drop').click();
    await button(page, 'Go back').click();
    await page.locator('dialog, [aria-disabled]').first().waitFor({ state: 'detached' });
    assert.deepEqual(await effects('parked'), [parked]);
    await button(page, 'Drop').click();
    await button(page, 'Drop effect').click();
    await shows(page, `Dropped effect ${parked}.`);
    await shows(page, 'Nothing matches these filters');
    assert.ok((await effects('dropped')).includes(parked));
    assert.notEqual(threads.parked.category.name, 'Security Advisories');
  }));

  scenario('searches the events, and pages through them', async (stage) => {
    const { router, stranger, plane, admin } = stage;
    const titles = Array.from({ length: 60 }, (_, at) => (at % 20 ? `Question ${at}` : `Needle ${at}`));
    for (const title of titles) stranger.createDiscussion(plane, { title, body: 'How does it work?' });
    await stage.settled();
    const { events } = (await admin('/api/v1/events?limit=200')).json;
    assert.equal(events.length, titles.length);

    await browse(router.adminOrigin, {}, async (page) => {
      await signIn(page, `${router.adminOrigin}/#/events`, stage.adminToken);
      await button(page, 'Show older').waitFor();
      assert.ok((await eventIds(page)).length < events.length);
      await button(page, 'Show older').click();
      await shows(page, 'That is all.');
      assert.deepEqual(await eventIds(page), events.map(({ id }) => id));

      await page.getByRole('searchbox', { name: 'Search' }).fill('Needle');
      await button(page, 'Filter').click();
      await link(page, 'Clear').waitFor();
      await loaded(page);
      assert.equal(new URL(page.url()).hash, '#/events?search=Needle');
      assert.deepEqual((await column(page, 'Conversation')).sort(), ['acme/plane#1', 'acme/plane#21', 'acme/plane#41']);
      await page.getByLabel('Outcome').selectOption('routed');
      await link(page, 'Remove the filters').click();
      await button(page, 'Show older').waitFor();
      assert.equal(await page.getByRole('searchbox', { name: 'Search' }).inputValue(), '');
    });
  });

  scenario('charts the day, and shows the budget and the response times', UNSTARTED, withTeam({}, async (team) => {
    const { router, hex, pico, admin, settled } = team;
    const thread = await post(team, 'Deploy key committed to the gateway');
    const offer = await hex.offered();
    hex.acknowledge(offer);
    await settled();
    hex.respond(offer, 'The key is revoked.');
    await team.reaches(thread, 'resolved');
    await post(team, 'Cloud key in a build log', { text: 'The nightly build prints it.' });
    await settled();
    await sql(team, `UPDATE handoffs SET created_at = created_at - 600000, acknowledged_at = created_at - 450000,
      ended_at = created_at WHERE state = 'resolved'`);
    const { budgets, hours } = (await admin('/api/v1/overview')).json;
    const events = sum(hours.map((hour) => hour.events));
    assert.ok(events >= 4 && budgets.some(({ remaining, limit }) => remaining < limit));

    await browse(router.adminOrigin, {}, async (page) => {
      await signIn(page, router.adminOrigin, team.adminToken);
      const day = region(page, 'The last day');
      await day.getByRole('img', { name: `Events in the last 24 hours: ${events} events` }).waitFor();
      const plot = day.getByRole('img', { name: 'Handoffs in the last 24 hours: 2 offered, 1 resolved, 0 escalated' });
      const height = (series) => plot.locator(`rect.${series}`).evaluateAll((bars) => bars.map((bar) => bar.getBBox().height)).then(sum);
      assert.deepEqual([Math.round(await height('offered') / await height('resolved')), await height('escalated')], [2, 0]);
      await day.getByText('Show as a table').click();
      await day.getByRole('table').waitFor();
      assert.equal((await column(day, 'Hour')).length, 24);
      for (const [title, total] of Object.entries({ Events: events, Offered: 2, Resolved: 1, Escalated: 0 })) {
        assert.equal(sum(await column(day, title)), total, title);
      }

      for (const { name, remaining, limit } of budgets) {
        const bar = page.getByRole('progressbar', { name: `Budget left for ${name}`, exact: true });
        assert.deepEqual(await bar.evaluate(({ value, max }) => [value, max]), [remaining, limit]);
        await shows(region(page, 'GitHub budget'), `${remaining.toLocaleString('en')} of ${limit.toLocaleString('en')} left`);
      }

      const times = ({ name }) => rowWith(region(page, 'Agents'), name).locator('td[data-label^="Time to"]').allTextContents();
      assert.deepEqual([await times(hex), await times(pico)], [['2m', '10m'], ['–', '–']]);
    });
  }));

  scenario("counts each rule's hits, and takes a rule to the playground", ...signedIn(async (page, { admin }) => {
    const { rules } = (await admin('/api/v1/rules')).json;
    const { events } = (await admin('/api/v1/events?limit=200')).json;
    const hitsOf = (rule) => events.filter(({ decision }) => decision?.rules?.includes(rule));
    await link(page, 'Rules').click();
    await page.getByRole('table', { name: 'Rules' }).waitFor();
    const hits = rules.map(({ name }) => hitsOf(name).length);
    assert.ok(hits.includes(0) && hitsOf('credentials').length > 1);
    assert.deepEqual(await column(page, 'Hits'), hits.map(String));
    assert.deepEqual((await column(page, 'Last hit')).map((text) => text === 'never'), hits.map((count) => count === 0));

    await page.getByRole('link', { name: 'credentials', exact: true }).click();
    await shows(region(page, 'What would happen'), 'ironclaw → hexstrike-ai');
    assert.equal(await page.getByLabel('What to try').inputValue(), `${hitsOf('credentials')[0].id}`);
    assert.match(await page.getByLabel('What to try').locator(':checked').innerText(), /^Event \d+: \S+ opened the discussion, acme\//);
    await shows(region(page, 'What would happen'), 'opened the discussion');
    const editor = page.getByLabel('Scratch rules').and(page.locator(':focus'));
    const selected = await editor.evaluate(({ value, selectionStart, selectionEnd }) => value.slice(selectionStart, selectionEnd));
    assert.match(selected, /^.*name = "credentials".*$/);
  }));

  scenario('shows markup as text, and fits a phone, on every page', ...signedIn(async (page, team) => {
    const texts = {};
    for (const [name, fragment] of Object.entries(await pagesOf(team))) {
      await visit(page, fragment);
      texts[name] = await page.locator('main').innerText();
      assert.equal(await page.locator('#injected, main img, main script, [href^="javascript:"], [role=alert]').count(), 0, name);
      assert.equal(await page.locator('html').evaluate((root) => root.scrollWidth), NARROW.width, `the width of ${name}`);
    }
    for (const name of ['handoffs', 'markup', 'stranger', 'refusal']) assert.ok(texts[name].includes(MARKUP), name);
    assert.match(texts.stranger, /untrusted/);
    assert.match(texts.refusal, /stranger is neither a maintainer/);
    assert.match(texts.outbox, /the receiver answered 503/);
  }, { viewport: NARROW }));

  scenario('cannot be framed', async (stage) => {
    const { adminOrigin } = stage.router;
    const framer = (_, outgoing) => outgoing.writeHead(200, { 'content-type': 'text/html' }).end(`<iframe src="${adminOrigin}/"></iframe>`);
    await withServer(framer, (origin) => browse(origin, {}, async (page, faults) => {
      await page.goto(origin);
      await expectFault(stage, faults, new RegExp(`^a request to ${adminOrigin}/$`));
      await expectFault(stage, faults, /frame-ancestors 'none'/);
      assert.equal(await page.frames()[1].locator('#masthead').count(), 0);
    }));
  });
});
