// /metrics, the alert rules of deploy/prometheus, and the overview's figures.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { exchange } from '../github/http.js';
import { assertRoutes } from '../support/expect.js';
import { captures } from '../support/manual.js';
import { sql, withheldFinding } from '../support/operator.js';
import { block, finding, responseSaying } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { team } from '../support/team.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const source = (path) => readFileSync(join(ROOT, path), 'utf8');
const total = (hours, member) => hours.reduce((sum, hour) => sum + hour[member], 0);

/** Without a token. `values` has each series under its name, less the prefix. */
async function scrape({ router }) {
  const { status, text } = await exchange(`${router.adminOrigin}/metrics`, {});
  assert.equal(status, 200);
  const samples = [...text.matchAll(/^rj_router_(.*) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]);
  const values = Object.fromEntries(samples);
  assert.equal(Object.keys(values).length, samples.length, 'a series is there twice');
  return { text, values };
}

async function assertMetrics(stage, expected) {
  const { values } = await scrape(stage);
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((series) => [series, values[series]])), expected);
}

const rises = (stage, series) => stage.router.waitFor(async () => (await scrape(stage)).values[series] > 0, `${series} to rise`);

scenarios('Metrics', () => {
  scenario('they pass promtool, and are those of the table, the manual and the alerts', async (stage) => {
    await assertRoutes(stage);
    const { text } = await scrape(stage);
    execFileSync('promtool', ['check', 'metrics'], { input: text });
    const served = [...text.matchAll(/^# HELP (\w+) (.*)\n# TYPE \w+ (\w+)\n\w+(.*)/gm)].map(([, name, help, type, sample]) => (
      { name, type, labels: captures(sample, /(\w+)="/g).filter((label) => label !== 'le'), help }
    ));
    const documented = [...source('docs/metrics.md').matchAll(/^\| `(rj_router_\w+)` \| (\w+) \|(.*?)\| (.*?) \|/gm)];
    assert.deepEqual(served, documented.map(([, name, type, labels, help]) => ({ name, type, labels: captures(labels, /`(\w+)`/g), help })));
    assert.deepEqual(served.map(({ name }) => name), captures(source('src/base/metric_table.c'), /\] = \{"(\w+)"/g).map((name) => `rj_router_${name}`));

    const alerts = source('deploy/prometheus/alerts.yml');
    const selectors = [...alerts.matchAll(/(rj_router_\w+)(?:\{(\w+)[=!~]+"(.*?)"\})?/g)];
    assert.notEqual(selectors.length, 0);
    for (const [, name, label, values = ''] of selectors) {
      for (const value of values.split('|')) assert.match(text, new RegExp(label ? `^${name}\\{.*${label}="${value}"` : `^${name}[ {]`, 'm'));
    }
  });

  scenario('deliveries and refusals are counted, and no label comes from a request', { settings: { webhook: { max_body: 65536 } } }, async (stage) => {
    const payload = stage.withheld(() => stage.agent.createDiscussion(stage.plane, { title: 'canary', body: block({ from: 'canary', to: 'canary' }) }));
    await stage.deliver({ payload });
    await stage.deliver({ payload });
    await stage.deliver({ payload, secret: 'canary' });
    await stage.deliver({ payload, event: 'canary' });
    await stage.deliver({ payload, url: `${stage.router.webhookOrigin}/canary` });
    assert.equal((await stage.deliver({ json: ' '.repeat(65537) })).status, 413);
    await stage.settled();
    await assertMetrics(stage, {
      'deliveries_total{outcome="duplicate"}': 1,
      'deliveries_total{outcome="refused"}': 1,
      'deliveries_total{outcome="ignored"}': 1,
      'deliveries_total{outcome="wrong_path"}': 1,
      'refusals_total{reason="signature"}': 1,
      'refusals_total{reason="wrong_path"}': 1,
      'refusals_total{reason="too_large"}': 1,
      'refusals_total{reason="payload"}': 0,
    });
    const { text, values } = await scrape(stage);
    const accepted = values['deliveries_total{outcome="accepted"}'];
    assert.deepEqual([values.intake_duration_seconds_count, values.decision_delay_seconds_count], [accepted + 1, accepted]);
    assert.doesNotMatch(text, /canary/);
  });

  scenario('an agent is held once a handoff queues behind its hourly limit', { settings: { limits: { offers_per_hour: 1 } } }, async (stage) => {
    await assertRoutes(stage);
    await assertMetrics(stage, { 'agent_held{agent="hexstrike-ai"}': 0 });
    stage.agent.createDiscussion(stage.plane, finding({ title: 'Another key' }));
    await stage.settled();
    await assertMetrics(stage, {
      'agent_held{agent="hexstrike-ai"}': 1,
      'agent_held{agent="ironclaw"}': 0,
      'handoffs{agent="hexstrike-ai",state="open"}': 1,
      'handoffs{agent="hexstrike-ai",state="queued"}': 1,
      'rule_hits_total{rule="credentials"}': 2,
      'decisions_total{outcome="routed"}': 2,
      'github_budget_remaining{owner="acme",api="graphql"}': 4999,
      outbox_oldest_age_seconds: 0,
    });
  });

  scenario('an owner that only a wildcard names is no label', { settings: { repositories: ['*/*'] } }, async (stage) => {
    await assertRoutes(stage);
    await assertMetrics(stage, { 'github_budget_limit{owner="",api="graphql"}': 5000 });
    assert.doesNotMatch((await scrape(stage)).text, /acme/);
  });

  scenario('pushes are counted by result, and an outage shows in the outbox', ...team({}, async (stage) => {
    stage.post();
    await rises(stage, 'pushes_total{agent="hexstrike-ai",result="delivered"}');
    await stage.settled();
    await stage.hex.stop();
    stage.post({ title: 'Another key' });
    await rises(stage, 'pushes_total{agent="hexstrike-ai",result="failed"}');
    for (const series of ['outbox_effects{state="pending"}', 'outbox_oldest_age_seconds', 'push_duration_seconds_sum', 'github_requests_total{result="done"}']) {
      await rises(stage, series);
    }
  }));

  scenario('a store that cannot be read costs only its own metrics', async (stage) => {
    sql(stage, 'ALTER TABLE tallies RENAME TO elsewhere');
    await assertMetrics(stage, { store_readable: 0, config_in_force: 1, 'events{state="parked"}': undefined });
    sql(stage, 'ALTER TABLE elsewhere RENAME TO tallies');
    await assertMetrics(stage, { store_readable: 1, 'events{state="parked"}': 0 });
  });

  scenario('they are served on a full disk', { engine: 'sqlite' }, async (stage) => {
    const payload = withheldFinding(stage);
    await assertMetrics(stage, { store_writable: 1, store_readable: 1 });
    stage.router.limit('fsize', 1);
    assert.equal((await stage.deliver({ payload })).status, 503);
    await assertMetrics(stage, { store_writable: 0, 'deliveries_total{outcome="unavailable"}': 1, decision_delay_seconds_count: 0 });
    stage.router.limit('fsize', 'unlimited');
    await rises(stage, 'store_writable');
  });
});

test('each alert fires in its test, and is in the manual', () => {
  execFileSync('promtool', ['test', 'rules', 'alerts.test.yml'], { cwd: join(ROOT, 'deploy/prometheus') });
  const alerts = captures(source('deploy/prometheus/alerts.yml'), /- alert: (\w+)/g);
  assert.deepEqual(captures(source('deploy/prometheus/alerts.test.yml'), /- alertname: (\w+)/g), alerts);
  assert.deepEqual(captures(source('docs/metrics.md'), /^\| `(RjRouter\w+)`/gm), alerts);
});

scenarios('The overview', () => {
  const github = { pacing: true, mutation_gap: '1ms', comments_per_hour: 100 };

  scenario('it has times, hours and budgets', { settings: { github } }, async (stage) => {
    const overview = async () => (await stage.admin('/api/v1/overview')).json;
    assert.equal((await exchange(`${stage.router.adminOrigin}/api/v1/overview`, {})).status, 401);
    const thread = stage.agent.createDiscussion(stage.plane, finding());
    await stage.settled();
    const before = await overview();
    assert.deepEqual(before.agents[1], { name: 'hexstrike-ai' });
    const [{ resets_at: resetsAt, ...budget }] = before.budgets;
    assert.deepEqual(budget, { name: 'github:acme', remaining: 4999, limit: 5000, comments_left_this_hour: 99 });
    assert.ok(Date.parse(resetsAt) > Date.now());

    stage.agent.comment(thread, responseSaying('Rotated.'));
    await stage.settled();
    const { agents, hours } = await overview();
    assert.equal(typeof agents[1].resolve_seconds, 'number');
    assert.deepEqual(hours.map(({ start }) => (Date.parse(start) - Date.parse(hours[0].start)) / 3600e3), [...Array(24).keys()]);
    const { events } = (await stage.admin('/api/v1/events')).json;
    assert.deepEqual(['events', 'offered', 'resolved', 'escalated'].map((member) => total(hours, member)), [events.length, 1, 1, 0]);
  });
});
