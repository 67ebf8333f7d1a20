// Usage: RJ_ROUTER=PROGRAM tests/run-node demo/screenshots.js DIR [PAGE...]
// Shoots each page of the dashboard, wide and narrow, light and dark, as DIR/PAGE-WIDTH-SCHEME.png.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { launchBrowser, loaded, NARROW, openPage, pagesOf, signIn, visit, WIDE } from '../support/browser.js';
import { pipeline } from '../support/pipeline.js';
import { block } from '../support/posts.js';
import { Stage } from '../support/stage.js';
import { withTraffic } from '../support/traffic.js';

const [folder, ...wanted] = process.argv.slice(2);
if (!folder || !process.env.RJ_ROUTER) {
  console.error('Usage: RJ_ROUTER=PROGRAM tests/run-node demo/screenshots.js DIR [PAGE...]');
  process.exit(2);
}

const names = [];

async function shoot(page, name) {
  names.push(name);
  if (wanted.length > 0 && !wanted.includes(name)) return;
  for (const [width, viewport] of Object.entries({ wide: WIDE, narrow: NARROW })) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ['light', 'dark']) {
      const path = join(folder, `${name}-${width}-${colorScheme}.png`);
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path, fullPage: true, animations: 'disabled', caret: 'initial' });
      console.log(path);
    }
  }
}

async function shootAll(browser, team, pages) {
  const origin = team.router.adminOrigin;
  const { page, faults } = await openPage(browser, origin);
  await page.goto(origin);
  await shoot(page, 'sign-in');
  await signIn(page, origin, team.adminToken);
  await loaded(page);
  for (const [name, fragment] of Object.entries(pages)) {
    await visit(page, fragment);
    await shoot(page, name);
  }
  assert.deepEqual(faults, []);
}

/** Leaves a chain at each stage, and gives the pages that show them. */
async function fillPipeline(stage) {
  const { file, propose, push, runChecks, implementer, reviewer, maintainer, settled, admin } = stage;
  const take = (issue) => implementer.account.assign(issue, 'implementer[bot]');
  const propound = (issue) => propose(issue, { title: issue.title });
  const [pass, fail] = [(_, pull) => runChecks(pull), (_, pull) => runChecks(pull, 'failure')];
  const ask = (_, pull) => reviewer.account.comment(pull, `Is dropping the old column intended?\n\n${block({ from: 'reviewer', message_type: 'escalate' })}`);
  const merge = (_, pull) => maintainer.merge(pull);
  for (const [title, priority, ...steps] of [
    ['Parse dates with a time zone', 'medium', propound, fail, (_, pull) => push(pull), pass, merge],
    ['Fix the link to the changelog', 'low', propound, pass, merge],
    ['Split the accounts table', 'high', propound, pass, ask],
    ['Retry uploads that time out', 'high', propound, pass],
    ['Add --json to the export', 'medium', propound, pass],
    ['Cache the list of regions', 'low', propound],
    ['Stream large reports', 'high', take],
    ['Warn of an expired certificate', 'medium'],
    ['Sort projects by name', 'low'],
  ]) {
    const issue = file(priority, title);
    await settled();
    let pull;
    for (const step of steps) {
      const made = step(issue, pull);
      if (step === propound) pull = made;
      await settled();
    }
  }
  const [{ id }] = (await admin('/api/v1/chains?stage=merged')).json.stages[0].chains;
  const pages = { ...Object.fromEntries(['board', 'agents', 'handoffs', 'events', 'outbox', 'rules', 'playground'].map((name) => [name, name])),
    overview: '', chain: `chains/${id}`, conversation: 'threads/acme/plane/2' };
  return Object.fromEntries(Object.entries(pages).map(([name, fragment]) => [`pipeline-${name}`, fragment]));
}

const browser = await launchBrowser();
try {
  for (const play of [
    withTraffic(async (team) => shootAll(browser, team, await pagesOf(team))),
    pipeline({}, async (stage) => shootAll(browser, stage, await fillPipeline(stage)))[1],
  ]) {
    const stage = await Stage.create();
    await play(stage).finally(stage.close);
  }
} finally {
  await browser.close();
}
for (const name of wanted) assert.ok(names.includes(name), `${name} is none of ${names.join(', ')}`);
