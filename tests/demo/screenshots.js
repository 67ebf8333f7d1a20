// Usage: RJ_ROUTER=PROGRAM tests/run-node demo/screenshots.js DIR [PAGE...]
// Shoots each page of the dashboard, wide and narrow, light and dark, as DIR/PAGE-WIDTH-SCHEME.png.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { launchBrowser, loaded, NARROW, openPage, pagesOf, signIn, visit, WIDE } from '../support/browser.js';
import { Stage } from '../support/stage.js';
import { withTraffic } from '../support/traffic.js';

const [folder, ...wanted] = process.argv.slice(2);
if (!folder || !process.env.RJ_ROUTER) {
  console.error('Usage: RJ_ROUTER=PROGRAM tests/run-node demo/screenshots.js DIR [PAGE...]');
  process.exit(2);
}

async function shoot(page, name) {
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

async function shootAll(browser, team) {
  const origin = team.router.adminOrigin;
  const pages = await pagesOf(team);
  const names = ['sign-in', ...Object.keys(pages)];
  for (const name of wanted) assert.ok(names.includes(name), `${name} is none of ${names.join(', ')}`);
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

const browser = await launchBrowser();
const stage = await Stage.create();
try {
  await withTraffic((team) => shootAll(browser, team))(stage);
} finally {
  await browser.close();
  await stage.close();
}
