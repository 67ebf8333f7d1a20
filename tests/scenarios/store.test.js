import assert from 'node:assert/strict';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve as absolute } from 'node:path';
import { exchange } from '../github/http.js';
import { assertHandedOff, assertRoutes } from '../support/expect.js';
import { Helper, using } from '../support/helper.js';
import { commands, post, savedStore, sql, withheldFinding } from '../support/operator.js';
import { finding, responseSaying } from '../support/posts.js';
import { gate } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';

const IN_A_FILE = { engine: 'sqlite' };
const isMutation = ({ kind }) => kind === 'mutation';
const modeOf = ({ folder }, name) => statSync(join(folder, name)).mode & 0o777;
const filesLike = ({ folder }, start) => readdirSync(folder).filter((name) => name.startsWith(start));
const health = async ({ router }, path) => (await exchange(router.webhookOrigin + path, {})).status;
const becomes = (stage, status) => stage.router.waitFor(async () => await health(stage, '/readyz') === status, `/readyz to give ${status}`);
const postings = ({ github }) => github.webhooks.deliveries.filter(({ kind }) => kind === 'discussion_comment.created').length;

/** A finding that the router has not heard of. */
function unheard(stage, title) {
  const payload = withheldFinding(stage, { title, finding_fingerprint: title });
  return { thread: stage.plane.discussions.at(-1), payload };
}

scenarios('The store', () => {
  scenario('a delivery is synced to disk before its 202', { ...IN_A_FILE, start: false }, async (stage) => {
    const { payload } = unheard(stage, 'synced');
    const trace = join(stage.folder, 'trace');
    // With -D the router is our child, so stop() reaches it. LeakSanitizer cannot run under ptrace.
    const traced = new Helper('strace', [
      '-Dfy', '-o', trace, '-e', 'trace=read,readv,recvfrom,write,writev,sendto,sendmsg,fsync,fdatasync',
      absolute(process.env.RJ_ROUTER), 'serve', '-c', stage.configFile,
    ], { env: { ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ''}:detect_leaks=0` } });
    await using(traced, async () => {
      await traced.waitFor(() => /\bready\b/.test(traced.output));
      const [, address] = /"listening"(?=.*webhook).*?(127\.0\.0\.1:\d+)/.exec(traced.output);
      assert.equal((await stage.deliver({ payload, url: `http://${address}/webhook` })).status, 202);
    });
    assert.equal(traced.child.exitCode, 0, traced.output);
    const [between] = /"POST \/webhook [^]*?"HTTP\/1.1 202/.exec(readFileSync(trace, 'utf8'));
    // strace splits a call in two lines when another thread makes one meanwhile.
    assert.match(between, /^(\d+) +f(data)?sync\(\d+<[^>]*rj-router\.db-wal>(\)| <unfinished[^]*^\1 +<\.\.\. f(data)?sync resumed>\)) += 0$/m);
  });

  scenario('url_env names the variable that holds the database\'s URL', { engine: 'postgres', start: false }, async (stage) => {
    stage.configure({ settings: { store: { url_file: undefined, url_env: 'STAGE_STORE_URL' } } });
    const unset = await stage.run('serve');
    assert.equal(unset.status, 1);
    assert.match(unset.stderr, /STAGE_STORE_URL/);
    await stage.router.start({ env: { STAGE_STORE_URL: stage.database.url } });
    await assertRoutes(stage);
    assert.equal(sql(stage, 'SELECT * FROM handoffs').length, 1);
    assert.deepEqual(filesLike(stage, 'rj-router.db'), []);
  });

  scenario('a full disk gives 503, and its end needs no restart', IN_A_FILE, async (stage) => {
    const first = await post(stage, 'before');
    const write = gate(stage.github, isMutation);
    const underWay = stage.agent.createDiscussion(stage.plane, finding({ title: 'under way', finding_fingerprint: 'way' }));
    await stage.router.waitFor(write.reached);
    const { thread, payload } = unheard(stage, 'during');
    stage.router.limit('fsize', 1);
    write.open();
    const refusals = await Promise.all([1, 2, 3].map(() => stage.deliver({ payload })));
    assert.deepEqual(refusals.map(({ status }) => status), [503, 503, 503]);
    await stage.router.waitFor(() => underWay.comments.length > 0);
    assert.deepEqual([await health(stage, '/readyz'), await health(stage, '/healthz')], [503, 200]);
    const { json, fails } = commands(stage);
    await fails(['handoffs', 'cancel', (await json('handoffs')).handoffs[0].id], 1, /the store failed/);
    assert.equal(stage.router.logged({ event: 'store_failed' }).length, 1);

    stage.router.limit('fsize', 'unlimited');
    await becomes(stage, 200);
    assert.equal((await stage.deliver({ payload })).status, 202);
    await stage.settled();
    [first, underWay, thread].forEach((each) => assertHandedOff(each));
    assert.equal(postings(stage), 3);
  });

  scenario('a stop on a full disk is clean, and repeats nothing', { ...IN_A_FILE, settings: { shutdown_within: '100ms' } }, async (stage) => {
    await post(stage, 'before');
    const write = gate(stage.github, isMutation);
    const thread = stage.agent.createDiscussion(stage.plane, finding());
    await stage.router.waitFor(write.reached);
    stage.router.limit('fsize', 1);
    write.open();
    await becomes(stage, 503);
    await stage.router.restart();
    await stage.settled();
    assertHandedOff(thread);
    assert.equal(postings(stage), 2);
  });

  scenario('a second router is refused', IN_A_FILE, async (stage) => {
    const { status, stderr } = await stage.run('serve');
    assert.equal(status, 1);
    assert.match(stderr, /another rj-router is using it/);
    await assertRoutes(stage);
  });

  scenario('a newer store is refused untouched', async (stage) => {
    await stage.router.stop();
    sql(stage, 'UPDATE rj_router SET format_version = 999');
    const before = savedStore(stage);
    for (const command of [['serve'], stage.database ? ['backtest', stage.configFile] : ['backup', join(stage.folder, 'copy')]]) {
      const { status, stderr } = await stage.run(...command);
      assert.equal(status, 1);
      assert.match(stderr, /a newer rj-router wrote it \(format 999/);
    }
    assert.deepEqual(savedStore(stage), before);
  });

  scenario('its files are private, even if they came otherwise', IN_A_FILE, async (stage) => {
    const modes = () => ['', '-wal', '-shm'].map((ending) => modeOf(stage, `rj-router.db${ending}`));
    assert.deepEqual(modes(), [0o600, 0o600, 0o600]);
    await stage.router.stop();
    chmodSync(join(stage.folder, 'rj-router.db'), 0o644);
    await stage.router.start();
    assert.deepEqual(modes(), [0o600, 0o600, 0o600]);
  });

  scenario('SIGTERM waits for a write under way', async (stage) => {
    await post(stage, 'before');
    const write = gate(stage.github, isMutation);
    stage.agent.createDiscussion(stage.plane, finding());
    await stage.router.waitFor(write.reached);
    const stopped = stage.router.stop();
    await stage.router.waitFor(() => stage.router.logged({ event: 'stopping' }).length > 0);
    write.open();
    await stopped;
    assert.deepEqual(sql(stage, `SELECT state FROM outbox WHERE kind = 'comment'`), [{ state: 'done' }, { state: 'done' }]);
  });

  const impatient = { settings: { shutdown_within: '100ms', github: { timeout: '5m' } } };
  scenario('SIGTERM waits no longer than shutdown_within', impatient, async (stage) => {
    await post(stage, 'before');
    const fault = stage.github.faults.inject('hang-after', { when: isMutation });
    const thread = stage.agent.createDiscussion(stage.plane, finding());
    await stage.router.waitFor(() => fault.hits > 0);
    await stage.router.restart();
    await stage.settled();
    assertHandedOff(thread);
    assert.equal(postings(stage), 2);
  });

  for (const damage of ['{"kind', '{}']) {
    scenario(`an event stored as ${damage} is parked, and can be dropped`, async (stage) => {
      sql(stage, `BEGIN; INSERT INTO events (thread_id, received_at, source, kind, thread, data)
        VALUES (1, 1, 'webhook', 'discussion.created', 'acme/plane#9', '${damage}');
        INSERT INTO undecided (event_id) VALUES (1); COMMIT`);
      await assertRoutes(stage);
      const { text, json } = commands(stage);
      assert.match(await text('events', '--outcome', 'parked'), /^1 .*the stored event is damaged/m);
      assert.equal((await json('events', 'drop', '1')).decision.outcome, 'refused');
      assert.match(await text('status'), /^Nothing needs a person/);
    });
  }

  for (const [table, damage] of [['threads', 'torn'], ['handoffs', '{}']]) {
    scenario(`damage in ${table} parks that thread's events, until they are retried`, async (stage) => {
      const thread = await post(stage, 'one');
      sql(stage, `CREATE TABLE sound AS SELECT id, data FROM ${table}; UPDATE ${table} SET data = '${damage}'`);
      stage.agent.comment(thread, responseSaying('Rotated.'));
      await assertRoutes(stage);
      const { json } = commands(stage);
      const [parked] = (await json('events', '--outcome', 'parked')).events;
      assert.match(parked.decision.reason, /the stored thread is damaged/);
      sql(stage, `UPDATE ${table} SET data = sound.data FROM sound WHERE sound.id = ${table}.id`);
      await json('events', 'retry', `${parked.id}`);
      await stage.settled();
      assert.equal((await json('handoffs', '--thread', 'acme/plane#1')).handoffs[0].state, 'resolved');
    });
  }

  scenario('an event that the store will not take a decision on is parked', async (stage) => {
    sql(stage, stage.database ? 'ALTER TABLE threads ADD CHECK (number <> 1 OR data IS NULL)'
      : `CREATE TRIGGER refusal BEFORE UPDATE ON threads WHEN new.number = 1 BEGIN SELECT raise(ABORT, 'no'); END`);
    stage.agent.createDiscussion(stage.plane, finding());
    await assertRoutes(stage);
    assert.deepEqual(stage.router.decisions({ outcome: 'parked' }).map(({ thread }) => thread), ['acme/plane#1']);
  });
});

scenarios('backup', () => {
  for (const when of ['running', 'stop', 'kill']) {
    scenario(`a router starts from a copy (${when})`, IN_A_FILE, async (stage) => {
      const { thread, payload } = unheard(stage, 'one');
      await stage.deliver({ payload });
      await stage.settled();
      if (when !== 'running') await stage.router[when]();
      const copy = join(stage.folder, "copy's.db");
      assert.deepEqual(await stage.run('backup', copy).then(({ status, stderr }) => [status, stderr]), [0, '']);
      assert.deepEqual([filesLike(stage, 'copy'), modeOf(stage, "copy's.db")], [["copy's.db"], 0o600]);
      if (when === 'running') await stage.router.stop();
      stage.configure({ settings: { store: { path: copy } } });
      await stage.router.start();
      assert.equal((await stage.deliver({ payload })).json.status, 'duplicate');
      assert.deepEqual(await commands(stage).titles(), ['one']);
      await assertRoutes(stage);
      assertHandedOff(thread);
    });
  }

  scenario('it replaces nothing, and a failure leaves nothing', { ...IN_A_FILE, start: false }, async (stage) => {
    const copy = join(stage.folder, 'copy');
    assert.match((await stage.run('backup', copy)).stderr, /cannot open the store/);
    assert.deepEqual([filesLike(stage, 'copy'), filesLike(stage, 'rj-router.db')], [[], []]);
    await stage.router.start();
    const { status, stderr } = await stage.run('backup', stage.write('copy', 'mine'));
    assert.deepEqual([status, readFileSync(copy, 'utf8'), filesLike(stage, 'copy')], [1, 'mine', ['copy']]);
    assert.match(stderr, /File exists/);
  });
});

scenarios('Retention', () => {
  const shorten = async (stage) => {
    stage.configure({ settings: { store: { retention: '1ms' } } });
    await stage.router.restart();
  };
  const holders = (stage, words) => [
    ['texts', 'body'], ['events', 'data'], ['rulings', 'data'], ['outbox', 'text'], ['handoffs', 'data'], ['handoffs', 'findings'], ['threads', 'data'],
  ]
    .filter(([table, column]) => sql(stage, `SELECT 1 FROM ${table} WHERE replace(${column}, '${words}', '') <> ${column}`).length > 0)
    .map(([table]) => table);

  scenario('finished text goes, unfinished work stays, and a replay repeats nothing', async (stage) => {
    const done = await post(stage, 'done', { text: 'MARK-body', note: 'MARK-block' });
    stage.agent.comment(done, responseSaying('MARK-answer'));
    stage.agent.comment(stage.maintainer.createDiscussion(stage.plane, { title: 'Empty', body: '.' }), responseSaying('MARK-early'));
    await post(stage, 'open', { text: 'KEPT' });
    assert.deepEqual([holders(stage, 'MARK-early'), holders(stage, 'early_answers')], [['texts'], ['threads']]);
    const deliveries = [...stage.github.webhooks.deliveries];
    await shorten(stage);
    await stage.router.waitFor(() => ['MARK', 'early_answers', '"opening":{'].every((words) => holders(stage, words).length === 0));
    assert.deepEqual(holders(stage, 'KEPT'), ['texts']);
    assert.deepEqual(holders(stage, 'rj-meta'), ['texts']);

    for (const { event, payload } of deliveries) assert.equal((await stage.deliver({ event, payload })).json.status, 'duplicate');
    const before = postings(stage);
    const { text, json } = commands(stage);
    assert.match(await text('thread', 'acme/plane#3'), /open\n[^]*\(text pruned\)\n {2}decision: routed/);
    await stage.router.waitFor(async () => await text('thread', 'acme/plane#1') === 'acme/plane#1\nopen, https://github.com/acme/plane/discussions/1\n');
    const [, resolved] = (await json('handoffs')).handoffs;
    assert.deepEqual([resolved.title, resolved.state], ['(text pruned)', 'resolved']);
    for (const { event, payload } of deliveries) assert.equal((await stage.deliver({ event, payload })).json.status, 'duplicate');
    await stage.settled();
    assert.equal(postings(stage), before);
    assert.equal((await json('handoffs', 'offer', resolved.id)).state, 'open');
  });

  scenario("a backlog goes in batches; parked work and this hour's usage stay", async (stage) => {
    stage.plane.installation.permissions.issues = 'read';
    await post(stage, 'young');
    sql(stage, `BEGIN; CREATE TEMP TABLE n AS WITH RECURSIVE n (i) AS (SELECT 1001 UNION ALL SELECT i + 1 FROM n WHERE i < 1450) SELECT i FROM n;
      INSERT INTO events (id, thread_id, received_at, source, kind, thread, data) SELECT i, 1, 1, 'router', 'handoff.room', 'a/b#1', 'OLD' FROM n;
      INSERT INTO rulings (event_id, decided_at, outcome, config_version, data)
        SELECT i, 1, CASE i WHEN 1001 THEN 'parked' ELSE 'ignored' END, '', '{}' FROM n;
      INSERT INTO outbox (id, thread_id, kind, key, lane, state, priority, created_at, text) SELECT i, 1, 'inbox', i, 'inbox:a', 'ready', 0, 1, 'OLD' FROM n;
      INSERT INTO usage SELECT 'test', CASE i WHEN 1001 THEN ${Date.now()} ELSE i END FROM n;
      ${stage.database ? 'ALTER TABLE events ALTER id RESTART 1451; ALTER TABLE outbox ALTER id RESTART 1451;' : ''} COMMIT`);
    await shorten(stage);
    const left = () => sql(stage, `SELECT (SELECT ${stage.database ? `string_agg(id::text, ',')` : 'group_concat(id)'}
       FROM events WHERE data IS NOT NULL) AS texts,
      (SELECT count(*) FROM rulings WHERE event_id > 1000) AS rulings, (SELECT count(*) FROM outbox WHERE text = 'OLD') AS notices,
      (SELECT count(*) FROM usage WHERE name = 'test') AS uses`)[0];
    await stage.router.waitFor(() => left().texts === '1001');
    assert.deepEqual(left(), { texts: '1001', rulings: 2, notices: 0, uses: 1 });
    const { json } = commands(stage);
    assert.ok((await json('outbox', '--state', 'parked')).effects[0].add.includes('state:open'));
    await json('events', 'drop', '1001');
    await stage.router.waitFor(() => left().texts === null);
  });

  scenario('nothing younger than store.retention goes', async (stage) => {
    stage.maintainer.createDiscussion(stage.plane, { title: 'Old', body: 'AGED' });
    await stage.settled();
    stage.agent.comment(await post(stage, 'done', { text: 'MARK' }), responseSaying('Done.'));
    await stage.settled();
    assert.deepEqual(holders(stage, 'AGED'), ['texts']);
    await stage.router.stop();
    // When the old post has gone, pruning is known to have run.
    sql(stage, 'UPDATE events SET received_at = 1 WHERE id = 1; UPDATE rulings SET decided_at = 1 WHERE event_id = 1');
    await stage.router.start();
    await stage.router.waitFor(() => holders(stage, 'AGED').length === 0);
    assert.deepEqual(holders(stage, 'MARK'), ['texts']);
    assert.deepEqual(holders(stage, 'rj-meta'), ['texts', 'outbox']);
  });
});
