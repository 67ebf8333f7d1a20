import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { captures, runExamples, section } from '../support/manual.js';
import { post, sql } from '../support/operator.js';
import { responseSaying } from '../support/posts.js';
import { runProgram } from '../support/program.js';
import { scenario, scenarios } from '../support/scenario.js';
import { runOnTerminal } from '../support/terminal.js';

const CONF = fileURLToPath(new URL('../../conf/', import.meta.url));
const OFFLINE = { conf: 'agents.conf', start: false };
const KEY = 'post = "A key."; meta = { from = "ironclaw"; message_type = "handoff"; finding_fingerprint = "k"; context = { finding_type = "credential"; }; };';
const leak = (stage, title) => post(stage, title, { priority: 'medium', context: { finding_type: 'secret-leak' } });
const runTests = (stage, tests, ...args) => stage.run('test', stage.write('rules.test', `tests = (\n${tests}\n);`), ...args);
const edited = (stage, from, to) => stage.write('new.conf', readFileSync(stage.configFile, 'utf8').replace(from, to));

async function backtest(stage, ...args) {
  const { status, stdout, stderr } = await stage.run('backtest', ...args, '--json');
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

scenarios('The page on tuning', () => {
  scenario('its change runs as written', { conf: 'agents.conf' }, async (stage) => {
    await post(stage, 'routed', { priority: 'medium' });
    await leak(stage, 'misrouted');
    await runExamples(section('tuning.md', 'One change, from start to end'), stage.folder);
    const { version } = JSON.parse((await stage.run('check', '--json')).stdout);
    await stage.router.waitFor(async () => JSON.stringify((await stage.admin('/api/v1/status')).json).includes(version), 'the reload');
    assert.equal((await leak(stage, 'the next')).category.name, 'Security Advisories');
  });

  scenario('its test file passes', OFFLINE, async (stage) => {
    const [, file] = /^```\n([^]*?)^```/m.exec(section('tuning.md', 'Rule tests'));
    assert.match((await runProgram(['test', stage.write('page.test', file)])).stdout, /^1 passed, 0 failed$/m);
  });
});

scenarios('Rule tests', () => {
  it('each shipped rule has one that passes', async () => {
    for (const name of readdirSync(CONF).filter((file) => file.endsWith('.conf'))) {
      const tests = join(CONF, name.replace('.conf', '.test'));
      const { status, stdout, stderr } = await runProgram(['test', tests]);
      assert.equal(status, 0, stdout + stderr);
      const [, rules] = readFileSync(join(CONF, name), 'utf8').split(/^rules = /m);
      const names = captures(rules, /name = ("[^"]+")/g);
      assert.notDeepEqual(names, [], name);
      for (const rule of names) assert.match(readFileSync(tests, 'utf8'), new RegExp(`rule = [^;]*${rule}`));
    }
  });

  scenario('each kind of expectation can fail', OFFLINE, async (stage) => {
    const wrong = [
      'rule = []', 'rule = ["credentials", "upstream"]', 'shadow_rule = "credentials"', 'target = "picoclaw"', 'state = "resolved"',
      'labels = "other"', 'without_labels = ["other", "handoff:hexstrike-ai"]', 'reply = "no such words"', 'reply = []',
      'category = "General"', 'closed = true', 'locked = true', 'react = "eyes"', 'nothing = true',
    ];
    const { status, stdout } = await runTests(stage, wrong.map((each) => `{ name = "t"; ${KEY} expect = { ${each}; }; }`).join(',\n'), '--json');
    const { tests, passed } = JSON.parse(stdout);
    assert.deepEqual([status, passed], [1, 0]);
    assert.deepEqual(tests.map(({ mismatches: [{ key }] }) => key), wrong.map((each) => each.split(' ')[0]));
    assert.deepEqual(tests[3].mismatches, [{ key: 'target', line: 5, expected: ['picoclaw'], actual: ['hexstrike-ai'] }]);
    assert.match(JSON.stringify(tests[0].trace), /serious-security/);
  });

  scenario('a broken block fails a test that does not expect the reply to it', OFFLINE, async (stage) => {
    const typo = 'post = "x"; meta = { from = "ironclaw"; message_type = "handof"; };';
    const { stdout } = await runTests(stage, `{ name = "a"; ${typo} expect = { target = []; }; },
      { name = "b"; ${typo} expect = { reply = "handof"; }; }`, '--json');
    assert.deepEqual(JSON.parse(stdout).tests.map(({ mismatches }) => mismatches?.[0].key), ['block', undefined]);
  });

  scenario('a state or a role that GitHub could not show fails the test', { conf: 'pipeline.conf', start: false }, async (stage) => {
    const cases = [
      ['post = "x"; state = ["open", "closed"];', 'a thread is not both open and closed'],
      ['post = "x"; kind = "issue"; state = "answered";', 'no issue has an answer'],
      ['post = "x"; kind = "issue"; }, { answer = true;', 'no issue has an answer'],
      ['post = "x"; }, { comment = "y"; author = "a-user"; author_role = "bot";', "the role is bot exactly if the author's login ends in [bot]"],
    ];
    const tests = cases.map(([steps]) => `{ name = "t"; steps = ({ ${steps} expect = { nothing = true; }; }); }`);
    const { stdout } = await runTests(stage, tests.join(',\n'), '--json');
    assert.deepEqual(JSON.parse(stdout).tests.map(({ mismatches }) => mismatches[0].actual[0]), cases.map(([, fault]) => fault));
  });

  scenario('a sequence has labels, edits, closing and several threads', OFFLINE, async (stage) => {
    const { status, stdout, stderr } = await runTests(stage, `{ name = "t"; steps = (
      { ${KEY} },
      { ${KEY} expect = { state = "joined"; target = []; }; },
      { thread = 1; label = "state:acknowledged"; expect = { state = "acknowledged"; }; },
      { thread = 1; close = true; expect = { state = "cancelled"; closed = true; }; },
      { thread = 1; reopen = true; expect = { closed = false; }; },
      { after = "1s"; expect = { labels = "handoff:hexstrike-ai"; }; },
      { post = "Nothing yet."; author = "rj-agent-bot[bot]"; expect = { nothing = true; }; },
      { edit = "Now."; meta = { from = "ironclaw"; to = "picoclaw"; message_type = "handoff"; }; expect = { target = "picoclaw"; }; },
      { label = "mine"; expect = { labels = "mine"; }; },
      { unlabel = "mine"; expect = { without_labels = "mine"; }; }); }`);
    assert.equal(status, 0, stdout + stderr);
  });

  scenario('a file that would test less than it seems to is refused', OFFLINE, async (stage) => {
    const expect = 'expect = { nothing = true; };';
    for (const [test, message] of [
      ['post = "x";', /rules.test:2: .*expects nothing/],
      ['post = "x"; expect = {};', /expects nothing/],
      ['post = "x"; expect = { rules = "a"; };', /did you mean "rule"/],
      ['post = "x"; expect = { state = "opne"; };', /did you mean "open"/],
      ['post = "x"; expect = { labels = []; };', /empty list/],
      ['post = "x"; expect = { labels = ["a" "b"]; };', /comma/],
      [`post = "x"; ${expect} /* open`, /comment/],
      [`post = "x"; close = true; ${expect}`, /one thing/],
      [`comment = "x"; ${expect}`, /starts with post/],
      [`post_file = "absent.md"; ${expect}`, /absent.md/],
      [`${expect} steps = ({ post = "x"; });`, /expect belongs in one of the steps/],
      [`steps = ({ post = "x"; }, { ${expect} });`, /does nothing/],
      [`steps = ({ post = "x"; }, { thread = 2; close = true; ${expect} });`, /only 1 so far/],
      [`steps = ({ post = "x"; }, { comment = "y"; title = "z"; ${expect} });`, /title means nothing/],
    ]) {
      const { status, stderr } = await runTests(stage, `{ name = "t"; ${test} }`);
      assert.equal(status, 1, test);
      assert.match(stderr, message);
    }
  });
});

scenarios('Backtest', () => {
  scenario('it counts and lists what changes, and says what it left out', async (stage) => {
    const first = await post(stage, 'first');
    for (let i = 0; i < 70; i++) stage.maintainer.comment(first, `Remark ${i}`);
    stage.agent.comment(first, responseSaying('Done.'));
    await stage.settled();
    await post(stage, 'second');
    const [{ stored }] = sql(stage, "SELECT count(*) AS stored FROM events WHERE source <> 'router'");

    const same = await backtest(stage, stage.configFile);
    assert.deepEqual([same.events, same.threads, same.changed_threads, same.changes], [stored, 2, 0, []]);

    const other = edited(stage, /handoff = "hexstrike-ai"/, 'handoff = "picoclaw"');
    await stage.router.stop();
    for (const secret of ['webhook.secret', 'admin.token', 'app.pem']) rmSync(join(stage.folder, secret));
    const changed = await backtest(stage, other);
    assert.deepEqual(changed.totals.filter(({ kind }) => kind === 'handoff'), [
      { kind: 'handoff', name: 'hexstrike-ai', current: 2, new: 0 }, { kind: 'handoff', name: 'picoclaw', current: 0, new: 2 },
    ]);
    assert.deepEqual(changed.changes.map(({ thread }) => thread), ['acme/plane#2', 'acme/plane#1']);
    const limited = await backtest(stage, other, '--limit', '1');
    assert.deepEqual([limited.changed_threads, limited.changes], [2, changed.changes.slice(0, 1)]);

    // The answer still finds a handoff that was opened before the period.
    sql(stage, "UPDATE events SET received_at = received_at - 7200000 WHERE kind = 'discussion.created'");
    const recent = await backtest(stage, other, '--since', '1h');
    assert.equal(recent.earlier_events, 2);
    assert.deepEqual(recent.changes.at(-1).differences.find(({ name }) => name === 'resolved'), { kind: 'state', name: 'resolved', current: 1, new: 0 });

    sql(stage, "UPDATE events SET data = NULL WHERE id = 1; UPDATE events SET data = '{' WHERE id = 2");
    const holed = await backtest(stage, other);
    assert.deepEqual([holed.events, holed.pruned_events, holed.skipped_events, holed.partial_threads], [stored - 2, 1, 1, 1]);
    assert.equal((await backtest(stage, other, '--since', '2999-01-01T00:00:00Z')).events, 0);
  });

  scenario('it shows progress on a terminal only, and erases it', async (stage) => {
    await post(stage, 'A key');
    // The output names the period's start, which by default moves with the clock.
    const args = [stage.configFile, '--since', '2020-01-01T00:00:00Z'];
    const { status, screen } = await runOnTerminal(['backtest', '-c', stage.configFile, ...args]);
    assert.equal(status, 0, screen);
    const drawn = screen.split('\r\u001b[K');
    assert.match(drawn.at(-2), /^Replaying: \d+%$/);
    const piped = await stage.run('backtest', ...args);
    assert.deepEqual([piped.status, piped.stderr], [0, '']);
    assert.equal(drawn.at(-1).replaceAll('\r\n', '\n'), piped.stdout);
  });

  scenario('it reads a dry run, and sees a reply change', { conf: 'starter.conf', start: false }, async (stage) => {
    await stage.router.start({ args: ['--dry-run'] });
    stage.maintainer.createDiscussion(stage.plane, { title: 'Hello', body: 'Hello.' });
    await stage.settled();
    const other = edited(stage, 'Thanks', 'Welcome');
    assert.match((await stage.run('backtest', other, '--dry-run')).stdout, /^acme\/plane#1\n {2}~ reply: other text\n$/m);
    for (const [args, status, message] of [
      [[other], 1, stage.database ? /in PostgreSQL: it is empty/ : /rj-router.db/], [['absent.conf', '--dry-run'], 1, /absent.conf/],
      [[other, '--since', '7'], 2, /--since must be/], [[other, '--limit', 'all'], 2, /--limit must be/],
    ]) {
      const result = await stage.run('backtest', ...args);
      assert.deepEqual([result.status, result.stdout], [status, '']);
      assert.match(result.stderr, message);
    }
  });
});
