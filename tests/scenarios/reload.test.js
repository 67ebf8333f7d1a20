import assert from 'node:assert/strict';
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { labelNames } from '../github/index.js';
import { assertRoutes } from '../support/expect.js';
import { commands } from '../support/operator.js';
import { AGENT_LOGIN } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf } from '../support/team.js';

const labelling = (label) => ({ settings: { rules: [{ name: label, labels: [label] }] } });
const rulesFile = (label) => `rules = ({ name = "${label}"; labels = ["${label}"]; });\n`;
const statusOf = async ({ admin }) => (await admin('/api/v1/status')).json;

/** Makes the change, and resolves to the next log entry with that event. */
function after({ router }, change, event = 'reloaded') {
  const before = router.logged({ event }).length;
  change();
  return router.waitFor(() => router.logged({ event })[before], event);
}

const hangUp = (stage, event) => after(stage, () => stage.router.signal('SIGHUP'), event);

function reconfigure(stage, settings, event) {
  stage.configure({ settings });
  return hangUp(stage, event);
}

async function labelsOfNewPost({ maintainer, plane, settled }) {
  const thread = maintainer.createDiscussion(plane, { title: 'Hello', body: 'Some words' });
  await settled();
  return labelNames(thread);
}

scenarios('A changed file is noticed', () => {
  scenario('renamed over the old one', labelling('old'), async (stage) => {
    const draft = stage.write('draft', readFileSync(stage.configFile, 'utf8').replaceAll('"old"', '"new"'));
    await after(stage, () => renameSync(draft, stage.configFile));
    assert.deepEqual(await labelsOfNewPost(stage), ['new']);
  });

  scenario('behind a swapped link, as in a ConfigMap', { start: false, settings: { rules: [], rules_files: ['rules.conf'] } }, async (stage) => {
    const at = (name) => join(stage.folder, name);
    const publish = (label) => {
      mkdirSync(at(label));
      stage.write(`${label}/rules.conf`, rulesFile(label));
      symlinkSync(label, at('..draft'));
      renameSync(at('..draft'), at('..data'));
    };
    publish('old');
    symlinkSync('..data/rules.conf', at('rules.conf'));
    await stage.router.start();
    await after(stage, () => publish('new'));
    assert.deepEqual(await labelsOfNewPost(stage), ['new']);
  });

  scenario('new under a wildcard, and written slowly in valid parts', { settings: { rules: [], rules_files: ['*.rules'] } }, async (stage) => {
    const path = stage.write('a.rules', '# The rules follow.\n');
    for (let part = 0; part < 25; part++) {
      await sleep(100);
      appendFileSync(path, '#\n');
    }
    await after(stage, () => appendFileSync(path, rulesFile('new')));
    assert.deepEqual(await labelsOfNewPost(stage), ['new']);
    assert.equal(stage.router.logged({ event: 'reloaded' }).length, 1);
  });

  scenario('a secret', async (stage) => {
    const secret = 'another-secret-of-a-good-length';
    const ping = async (options) => (await stage.deliver({ event: 'ping', payload: {}, ...options })).status;
    await after(stage, () => stage.write('webhook.secret', secret));
    assert.deepEqual([await ping(), await ping({ secret })], [401, 200]);
  });

  scenario('one that only a refused file names', labelling('old'), async (stage) => {
    await after(stage, () => stage.configure({ settings: { rules: [], rules_files: ['late.conf'] } }), 'reload_failed');
    await after(stage, () => stage.write('late.conf', rulesFile('new')));
    assert.deepEqual(await labelsOfNewPost(stage), ['new']);
  });
});

scenarios('A reload', () => {
  scenario('of a missing, empty or cut file leaves the old rules running', labelling('old'), async (stage) => {
    const whole = readFileSync(stage.configFile, 'utf8');
    for (const [spoil, cause] of [
      [() => rmSync(stage.configFile), /No such file/],
      [() => stage.write('rj-router.conf', ''), /is empty/],
      [() => stage.write('rj-router.conf', whole.slice(0, whole.indexOf('"old"'))), /rj-router\.conf:\d+/],
      [() => stage.configure({ settings: { conversation_log: 'nowhere/log' } }), /conversation log/],
    ]) {
      spoil();
      assert.match((await hangUp(stage, 'reload_failed')).cause, cause);
      assert.deepEqual(await labelsOfNewPost(stage), ['old']);
      assert.equal((await statusOf(stage)).config.in_force, false);
    }
    assert.match(await commands(stage).text('status'), /Needs a person:\n.*refused.*conversation log/);
    await reconfigure(stage, labelling('new').settings);
    const { config, attention } = await statusOf(stage);
    assert.deepEqual([config.in_force, config.reloads_applied, config.reloads_refused >= 4, attention], [true, 1, true, []]);
  });

  scenario('keeps the value of a setting that needs a restart, and says so', { ...labelling('old'), engine: 'sqlite' }, async (stage) => {
    const settings = { ...labelling('new').settings, store: { path: 'other.db' }, admin: { token_file: undefined } };
    for (let time = 0; time < 2; time++) {
      assert.equal((await reconfigure(stage, settings, 'restart_needed')).settings, 'store.path');
    }
    assert.ok(existsSync(join(stage.folder, 'rj-router.db.admin-token')));
    assert.equal((await stage.admin('/api/v1/status')).status, 401);
    await reconfigure(stage, { ...settings, admin: {} });
    assert.deepEqual(await labelsOfNewPost(stage), ['new']);
    assert.match(await commands(stage).text('status'), /store\.path is not in force; restart/);
  });

  scenario("escalates a removed agent's handoffs", async (stage) => {
    const thread = await assertRoutes(stage);
    await reconfigure(stage, { rules: [], agents: [{ name: 'ironclaw', logins: [AGENT_LOGIN] }], limits: { queue_for: '100ms' } });
    await stage.router.waitFor(() => stateOf(thread) === 'escalated');
  });

  scenario('drops no delivery', labelling('old'), async (stage) => {
    const threads = [];
    for (let round = 0; round < 10; round++) {
      for (let post = 0; post < 10; post++) threads.push(stage.maintainer.createDiscussion(stage.plane, { title: 'Hello', body: 'Words' }));
      await reconfigure(stage, labelling(`round-${round}`).settings);
    }
    await stage.settled();
    assert.deepEqual(threads.filter((thread) => labelNames(thread).length !== 1), []);
  });

  scenario('starts sweeps with an App, and heeds a new interval', {
    files: { token: 'a-personal-token-of-a-good-length' },
    settings: { github: { app_id: undefined, private_key_file: undefined, token_file: 'token' } },
  }, async (stage) => {
    const sweeps = () => stage.router.logged({ event: 'swept' }).length;
    await reconfigure(stage, {});
    await stage.router.waitFor(() => sweeps() === 1);
    await assertRoutes(stage);
    await reconfigure(stage, { recovery: { every: '50ms' } });
    await stage.router.waitFor(() => sweeps() > 3);
  });
});

scenarios('Hits of rules', () => {
  const idle = Array.from({ length: 1000 }, (_, index) => ({ name: `idle-${index}`, match: { category: `c${index}` } }));
  const rules = [...idle, { name: 'trial', shadow: true }, { name: 'greet', labels: ['triage'] }];

  scenario('fit one screen, unless all are asked for', { settings: { rules } }, async (stage) => {
    await labelsOfNewPost(stage);
    const { text } = commands(stage);
    const brief = await text('status');
    assert.match(brief, /trial \(shadow\) +1 +\S.*\ngreet +1 +\S.*\n1000 of 1002 rules are not shown/);
    assert.ok(brief.split('\n').length <= 24);
    assert.equal((await text('status', '--rules')).match(/^idle-\d+ +0 +never$/gm).length, 1000);
  });
});

scenarios('After a bad edit', () => {
  scenario('status still answers, and a metric tells', labelling('old'), async (stage) => {
    await reconfigure(stage, { rules: [{ name: 'new', handoff: 'nobody' }] }, 'reload_failed');
    assert.match(await commands(stage).text('status'), /Needs a person:\n.*refused.*nobody/);
    const { text } = await stage.admin('/metrics');
    assert.match(text, /^rj_router_config_in_force 0$/m);
    assert.match(text, /^rj_router_config_reloads_total\{result="refused"\} [1-9]/m);
  });
});
