// The migration of a large store from format 1, with a kill in the middle.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { assertHandedOff, assertRoutes } from '../support/expect.js';
import { sql } from '../support/operator.js';
import { refuseSanitizerReport, spawnProgram } from '../support/program.js';
import { scenario, scenarios } from '../support/scenario.js';
import { withTeam } from '../support/team.js';
import { PATIENCE } from '../support/wait.js';
import { enlarge, summary } from '../upgrade/large.js';
import { get, getAll, teamWith, TOKEN_FILES } from '../upgrade/setup.js';
import { ABOVE_SAVED_IDS, load } from '../upgrade/snapshot.js';

const EVENTS = 30_000;
const formatOf = (stage) => sql(stage, 'SELECT format_version FROM rj_router')[0].format_version;

/** Starts the router, and kills it at its first line of progress. Resolves to that line. */
async function killWhileMigrating({ configFile }) {
  const child = spawnProgram(['serve', '-c', configFile], { stdio: ['ignore', 'ignore', 'pipe'], timeout: PATIENCE, killSignal: 'SIGKILL' });
  const lines = [];
  const progress = () => lines.find((line) => line.includes('"event":"migrating"'));
  createInterface({ input: child.stderr }).on('line', (line) => {
    lines.push(line);
    if (progress() || line.includes('"event":"ready"')) child.kill('SIGKILL');
  });
  await once(child, 'close');
  refuseSanitizerReport(lines.join('\n'));
  assert.ok(progress(), `no progress was logged:\n${lines.join('\n')}`);
  return JSON.parse(progress());
}

scenarios('The migration from format 1', () => {
  scenario('a kill leaves the store as it was, and the next start finishes', { start: false, ...ABOVE_SAVED_IDS, ...TOKEN_FILES }, async (stage) => {
    const { listed, deliveries } = load(stage);
    const { original, copies } = enlarge(stage, EVENTS);
    const before = summary(stage);

    stage.configure({ settings: { log: { level: 'info' } } });
    const { level, done, total } = await killWhileMigrating(stage);
    assert.equal(level, 'info');
    assert.ok(done >= 0 && done < total, `it had done ${done} of ${total}`);
    assert.equal(formatOf(stage), 1);
    assert.deepEqual(summary(stage), before);

    await withTeam(teamWith(), async ({ router, plane, deliver, settled }) => {
      assert.equal(formatOf(stage), 2);
      const steps = router.logged({ event: 'migrating' });
      assert.ok(steps.length > 0 && steps.every((step) => step.done <= step.total), JSON.stringify(steps));
      await settled();

      const events = await getAll(stage, 'events', 'events');
      assert.equal(events.filter(({ delivery }) => delivery?.startsWith('copy-')).length, copies.length * original.events);
      assert.equal((await getAll(stage, 'handoffs', 'handoffs')).length, listed.handoffs.length + copies.length + 1);
      const { body } = listed.handoffs.find(({ id }) => id === original.handoff);
      for (const { handoff, number } of [copies[0], copies.at(-1)]) {
        const shown = await get(stage, `handoffs/${handoff}`);
        assert.deepEqual([shown.thread, shown.state, shown.body], [`acme/plane#${number}`, 'resolved', body]);
      }
      assertHandedOff(plane.discussions.find(({ title }) => title === 'unsent'));
      assert.equal((await deliver(deliveries[0])).json.status, 'duplicate');
      await assertRoutes(stage);
    })(stage);
  });
});
