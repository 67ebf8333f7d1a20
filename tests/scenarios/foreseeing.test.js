// What explain, the playground, backtest and a backfill's preview say of housekeeping rules before they act.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { labelNames } from '../github/index.js';
import { commands, sql } from '../support/operator.js';
import { scenario, scenarios } from '../support/scenario.js';

const DAY = 86_400_000;
const SHIPPED = { conf: 'housekeeping.conf' };
const FORM = '### Area\n\nStore';
const WARN = { name: 'warn', match: { idle_for: '60d' }, unless: { title: 'Keep' }, labels: ['stale'], reply: 'Idle.' };
const WATCH = { name: 'watch', shadow: true, match: { idle_for: '10d' }, lock: true };
const GREET = { name: 'greet', match: { title: 'Hello' }, reply: 'Hello.' };

async function output({ run }, ...args) {
  const { status, stdout, stderr } = await run(...args);
  assert.equal(status, 0, stderr);
  return args.includes('--json') ? JSON.parse(stdout) : stdout;
}

/** Opens a discussion as if that many days ago. */
function aged({ github: { world }, maintainer, plane }, days, title = 'Old') {
  world.clockSkew -= days * DAY;
  const thread = maintainer.createDiscussion(plane, { title, body: FORM });
  world.clockSkew += days * DAY;
  return thread;
}

/** The path of a configuration with these settings. The stage's own stays as it is. */
function candidate(stage, settings) {
  const running = readFileSync(stage.configFile, 'utf8');
  stage.configure({ settings });
  const path = stage.write('new.conf', readFileSync(stage.configFile, 'utf8'));
  stage.write(stage.configFile.split('/').at(-1), running);
  return path;
}

const outlook = ({ idle }) => Object.fromEntries(idle.map(({ name, at, after, result }) => (
  [name, at ? after ?? 'now' : result.criterion ?? result.result]
)));

scenarios('Foreseeing housekeeping', () => {
  scenario('explain says when each idle rule would act, or why not', { ...SHIPPED, start: false }, async (stage) => {
    const explain = (...args) => output(stage, 'explain', stage.write('post.md', FORM), '--author', 'octocat', ...args);
    const foretold = async (...args) => Object.values(outlook(await explain('--json', ...args)));
    assert.deepEqual(await foretold(), ['state', '60d', '67d', '97d']);
    assert.deepEqual(await foretold('--state', 'answered'), ['30d', 'state', 'state', '60d']);
    assert.deepEqual(await foretold('--kind', 'issue', '--label', 'pinned'), ['kind', 'vetoed', 'thread_label', 'state']);
    assert.deepEqual(await foretold('--state', 'closed', '--state', 'locked'), ['state', 'state', 'state', 'vetoed']);
    const text = await explain();
    assert.match(text, /^ {2}warn-idle .*\n {4}in 60d, at \S+: label stale, reply$/m);
    assert.match(text, /^ {2}close-answered .*\n {4}never: failed at state: wanted "answered"/m);
    assert.match(text, /labels to add: area:Store; only if the repository has them: area:Store$/m);
    assert.match(await explain('--state', 'closed', '--comment', '/reopen'), /^Effects:\n {2}reopen\n {2}react with \+1\nIdle/m);
    assert.match(await explain('--kind', 'pull_request', '--author-role', 'first_timer'), /\| Welcome/);
    for (const [args, message] of [
      [['--state', 'shut'], /state is one of open, closed/], [['--author-role', 'boss'], /role is one of owner/],
      [['--comment', 'x', '--unlabel', 'y'], /only one of/],
    ]) {
      const { status, stderr } = await stage.run('explain', stage.write('post.md', FORM), ...args);
      assert.equal(status, 2);
      assert.match(stderr, message);
    }
  });

  scenario("explain counts from a thread's last activity on GitHub", { settings: { rules: [WATCH, WARN] }, start: false }, async (stage) => {
    const [young, old, revived] = [20, 100, 100].map((days) => aged(stage, days));
    stage.maintainer.comment(revived, 'Still wanted.');
    const foretold = async ({ number }, ...args) => outlook(await output(stage, 'explain', `acme/plane#${number}`, '--json', ...args));
    assert.deepEqual(await foretold(young), { watch: 'now', warn: '40d' });
    assert.deepEqual(await foretold(old), { watch: 'now', warn: 'now' });
    assert.deepEqual(await foretold(revived), { watch: '10d', warn: '60d' });
    assert.deepEqual(await foretold(old, '--unlabel', 'stale'), { watch: '10d', warn: '60d' });
  });

  scenario('the playground keeps every key of the rules, and a thread shows the effects', SHIPPED, async (stage) => {
    const { text } = (await stage.admin('/api/v1/rules')).json;
    for (const key of ['idle_for = "60d"', 'state = "closed"', 'lock = true', 'reopen = true', 'react = "+1"', 'reply_again = true', 'command = "close"', 'author_role = [']) {
      assert.ok(text.includes(key), key);
    }
    for (const [input, rules] of [
      [{ state: ['answered'] }, ['area']], [{ state: ['closed'], comment: '/reopen' }, ['reopen-command']],
      [{ kind: 'pull_request', author_role: 'first_timer' }, ['welcome']],
    ]) {
      const [running, copied] = await Promise.all([undefined, text].map(async (scratch) => {
        const body = JSON.stringify({ post: FORM, author: 'octocat', rules: scratch, ...input });
        const { json } = await stage.admin('/api/v1/explain', { method: 'POST', headers: { 'content-type': 'application/json' }, body });
        return [json.decision.rules, json.effects, outlook(json)];
      }));
      assert.deepEqual(running[0], rules);
      assert.deepEqual(copied, running);
    }
    stage.maintainer.comment(aged(stage, 0), '/close');
    await stage.settled();
    const thread = await output(stage, 'thread', 'acme/plane#1', '--url', stage.router.adminOrigin);
    assert.match(thread, /^ {2}react with \+1: done/m);
    assert.match(thread, /only if the repository has them: area:Store/);
  });

  scenario('a backtest lists the backlog, oldest first', { settings: { rules: [GREET] } }, async (stage) => {
    stage.withheld(() => [[70, 'Old'], [90, 'Older'], [20, 'Young'], [200, 'Keep'], [80, 'Old'], [1, 'New']].map((each) => aged(stage, ...each)));
    await commands(stage).json('backfill', 'acme/plane', '--since', '300d', '--apply');
    await stage.router.stop();
    const file = candidate(stage, { rules: [WATCH, WARN], limits: { idle_actions_per_hour: 1 } });
    const { idle } = await output(stage, 'backtest', file, '--json');
    assert.deepEqual([idle.matched_threads, idle.acted_on_threads, idle.hours], [5, 3, 2]);
    assert.deepEqual(idle.threads.map(({ thread, rules }) => `${thread.split('#')[1]} ${rules.map(({ name }) => name)}`), [
      '4 watch', '2 watch,warn', '5 watch,warn', '1 watch,warn', '3 watch',
    ]);
    const text = await output(stage, 'backtest', file, '--limit', '2');
    assert.match(text, /act on 3 threads now.\nAt 1 an hour .* about 2h.\nOnly shadow rules match 2 threads/);
    assert.match(text, /^acme\/plane#4 +\S+ +watch \(shadow\) +lock\n.*\nacme\/plane#2 +\S+ +warn +label stale, reply\nRaise --limit to see 3 more/m);
    assert.equal((await output(stage, 'backtest', stage.configFile, '--json')).idle, undefined);
  });

  scenario('a preview names idle rules and sets off none; a backtest replays what they then did', { settings: { rules: [WARN] } }, async (stage) => {
    const threads = [];
    stage.withheld(() => threads.push(aged(stage, 70), aged(stage, 5)));
    const preview = await output(stage, 'backfill', 'acme/plane', '--since', '300d', '--url', stage.router.adminOrigin);
    assert.match(preview, /^acme\/plane#1\n {2}afterwards, the idle rule warn: label stale, reply\nThreads .*\nAfter --apply, idle rules are due in 1 thread\./);
    await stage.settled();
    assert.deepEqual([sql(stage, 'SELECT id FROM events'), threads.map(labelNames)], [[], [[], []]]);

    await commands(stage).json('backfill', 'acme/plane', '--since', '300d', '--apply');
    await stage.router.waitFor(() => threads[0].comments.length && labelNames(threads[0]).length);
    await stage.settled();
    await stage.router.stop();
    const same = await output(stage, 'backtest', stage.configFile, '--json');
    assert.deepEqual([same.totals, same.changes, same.idle.threads], [[{ kind: 'rule', name: 'warn', current: 1, new: 1 }], [], []]);
    const file = candidate(stage, { rules: [{ ...WARN, lock: true, react: 'eyes' }] });
    assert.match(await output(stage, 'backtest', file), /^acme\/plane#1\n {2}\+ lock\n {2}\+ react with eyes\n/m);
    // Without the thread's earlier events, only the recorded read can set the rule off.
    sql(stage, "UPDATE events SET data = NULL WHERE kind <> 'discussion.idle'");
    assert.deepEqual((await output(stage, 'backtest', file, '--json')).totals, same.totals);
  });
});
