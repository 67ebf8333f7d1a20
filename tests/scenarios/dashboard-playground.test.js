import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { launchBrowser, loaded, NARROW, openPage, signIn, visit } from '../support/browser.js';
import { post } from '../support/operator.js';
import { AGENT_LOGIN, finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';

let browser;

const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const region = (page, name) => page.getByRole('region', { name, exact: true });
const shows = (scope, text) => scope.getByText(text).first().waitFor();
const input = (page, label) => page.getByLabel(label, { exact: true });
const editor = (page) => input(page, 'Scratch rules');
const edit = async (page, from, to) => editor(page).fill((await editor(page).inputValue()).replace(from, to));
const labelling = (label) => [{ name: 'all', labels: label }];

/** Fills in the fields, by label, and gives the text of the result. */
async function run(page, fields = {}) {
  for (const [label, text] of Object.entries(fields)) await input(page, label).fill(text);
  await button(page, 'Run').click();
  await loaded(page);
  return region(page, 'Result').innerText();
}

/** A scenario that starts in the playground. The console may tell only of rules that were refused. */
const playing = (settings, body, options) => [{ settings }, async (stage) => {
  const { page, faults } = await openPage(browser, stage.router.adminOrigin, options);
  try {
    await signIn(page, `${stage.router.adminOrigin}/#/playground`, stage.adminToken);
    await loaded(page);
    await body(page, stage);
    assert.deepEqual(faults.filter((fault) => !/status of 400/.test(fault)), []);
  } finally {
    await page.close();
  }
}];

async function reconfigure({ admin, configure, router }, rules) {
  const state = async () => JSON.stringify((await admin('/api/v1/status')).json.config);
  const earlier = await state();
  configure({ settings: { rules } });
  router.signal('SIGHUP');
  await router.waitFor(async () => await state() !== earlier, 'the reload');
}

scenarios('The playground', () => {
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  scenario('runs the rules that it shows, and keeps a draft until it may discard it', ...playing({ rules: labelling('first') }, async (page, stage) => {
    assert.match(await run(page, { Post: 'Hello' }), /\+first/);
    await reconfigure(stage, labelling('second'));
    assert.match(await run(page), /\+second/);
    assert.match(await editor(page).inputValue(), /"second"/);

    await edit(page, 'second', 'mine');
    await shows(page, 'This is your draft');
    await shows(page, 'from before your last change');
    await reconfigure(stage, labelling('third'));
    assert.doesNotMatch(await run(page), /last change|\+third/);
    await shows(page, 'but the router now runs');
    await page.reload();
    await shows(page, 'but the router now runs');

    await button(page, 'Reset the rules').click();
    await button(page, 'Go back').click();
    assert.match(await run(page), /\+mine/);
    await button(page, 'Reset the rules').click();
    await button(page, 'Discard').click();
    await shows(region(page, 'What would happen'), '+third');
    await shows(page, 'These are the running rules');

    await reconfigure(stage, [{ name: 'one', handoff: 'picoclow' }, { name: 'two', handoff: 'ironclow' }]);
    assert.match(await run(page), /\+third/);
    await shows(page, 'did you mean "picoclaw"');
    await page.reload();
    await shows(page, 'did you mean "ironclaw"');

    await button(page, 'Sign out').click();
    assert.equal(await page.evaluate(() => globalThis.sessionStorage.length), 0);
  }));

  const DATABASE = { name: 'database', match: { body: ['db1.svc.cluster.local', 'db2.svc.cluster.local'] }, labels: 'db' };
  scenario("runs hidden patterns as they are, and gives check's warnings", ...playing({
    rules: [DATABASE, ...labelling('rest'), { name: 'late', labels: 'late' }],
  }, async (page, stage) => {
    assert.match(await run(page, { Post: 'An internal matter' }), /"late" is always shadowed by "all"/);
    await button(page, /^Line/).click();
    assert.match(await editor(page).evaluate(({ value, selectionStart }) => value.slice(selectionStart)), /^.*\s*name = "late"/);
    await edit(page, '"rest"', '"other"');
    assert.match(await run(page), /\+other[^]*always shadowed/);
    assert.match(await run(page, { Post: 'db2.svc.cluster.local is down' }), /\+db/);
    assert.doesNotMatch(await editor(page).inputValue() + await region(page, 'Result').innerText(), /cluster/);

    const draft = await editor(page).inputValue();
    const [hidden] = /"<hidden [^"]*"/.exec(draft);
    const refusal = /hidden text that was edited, moved/;
    assert.match(await run(page, { 'Scratch rules': draft.replace('[internal]', '[internal]|x') }), refusal);
    assert.match(await run(page, { 'Scratch rules': draft.replace('"other"', hidden) }), refusal);
    await reconfigure(stage, [{ ...DATABASE, match: { body: ['db3.svc.cluster.local', 'db4.svc.cluster.local'] } }]);
    assert.match(await run(page, { 'Scratch rules': draft }), refusal);
  }));

  scenario('knows a repeat and a full agent, and shows a phone the result', ...playing({
    agents: [{ name: 'ironclaw', logins: [AGENT_LOGIN] }, { name: 'hexstrike-ai', logins: [AGENT_LOGIN], capacity: 1 }],
  }, async (page, stage) => {
    const bodyOf = (fingerprint) => finding({ finding_fingerprint: fingerprint }).body;
    assert.match(await run(page, { Post: bodyOf('Key') }), /acme\/example[^]*assumed[^]*hexstrike-ai\s+open/);
    const { y } = await region(page, 'What would happen').boundingBox();
    assert.ok(y >= 0 && y < NARROW.height / 2, `the result is at ${y}`);

    await post(stage, 'Key');
    await page.reload();
    assert.match(await run(page), /acme\/plane[^]*hexstrike-ai\s+joined/);
    const { json } = await stage.admin('/api/v1/explain', {
      method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ post: bodyOf('Key'), repository: 'acme/plane' }),
    });
    await post(stage, 'Again', { finding_fingerprint: 'Key' });
    const { events } = (await stage.admin('/api/v1/events?kind=discussion.created')).json;
    const { effects } = (await stage.admin(`/api/v1/events/${events[0].id}`)).json;
    const kinds = (list) => list.map(({ kind }) => kind).sort();
    assert.deepEqual(kinds(json.effects), kinds(effects));
    assert.match(await run(page, { Post: bodyOf('Other') }), /hexstrike-ai\s+queued/);
  }, { viewport: NARROW }));

  scenario('tries shadow, label, comment and idle rules', ...playing({
    rules: [
      { name: 'watch', shadow: true, match: { label_contains: 'credential' }, labels: 'watched' },
      { name: 'tagged', match: { label_added: 'bug' }, labels: 'triage' },
      { name: 'untagged', match: { label_removed: 'bug' }, labels: 'cleared' },
      { name: 'asked', match: { command: 'again', state: 'closed' }, labels: 'revived' },
      { name: 'newcomer', match: { author_role: 'first_timer' }, labels: 'welcome' },
      { name: 'quiet', match: { idle_for: '60d', state: 'open' }, labels: 'stale' },
    ],
  }, async (page, stage) => {
    stage.maintainer.label(await post(stage, 'Key'), 'bug');
    await stage.settled();
    await visit(page, 'playground?rule=watch');
    await shows(region(page, 'What would happen'), 'watch (shadow)');
    await shows(region(page, 'Chosen event'), 'A private deploy key');
    await visit(page, 'playground?rule=tagged');
    await shows(region(page, 'What would happen'), '+triage');
    await visit(page, 'playground?rule=asked');
    await shows(page, '“asked” took none of the newest');

    assert.match(await run(page, { Post: 'Hello' }), /nobody touches it again[^]*quiet[^]*in 60d[^]*label stale/);
    await page.getByText('Title, author and place', { exact: true }).click();
    await input(page, 'Author role').selectOption('first_timer');
    assert.match(await run(page), /\+welcome/);
    await page.getByText('State, and what happens next').click();
    assert.match(await run(page, { 'Removed label': 'bug' }), /\+cleared/);
    assert.match(await run(page, { 'Removed label': '', Comment: '/again', State: 'closed' }), /\+revived[^]*quiet[^]*never/);
  }));
});
