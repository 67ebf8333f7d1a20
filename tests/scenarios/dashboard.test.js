import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { after, before } from 'node:test';
import { launchBrowser, loaded, NARROW, openPage, pagesOf, signIn, visit } from '../support/browser.js';
import { finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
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
