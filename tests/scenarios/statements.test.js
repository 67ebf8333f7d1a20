// tests/unit/store does the same on SQLite.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { assertRoutes } from '../support/expect.js';
import { sql } from '../support/operator.js';
import { finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { waitFor } from '../support/wait.js';

const FOLDER = new URL('../../src/store/sql/', import.meta.url);
const HEADED = /^-- name: (\w+)(?:\.(\w+))?\n([^]*?);$/gm;
const PREPARABLE = /^(SELECT|INSERT|UPDATE|DELETE|WITH)\b/;

/** By name, each in the form that PostgreSQL gets. */
function statements() {
  const source = readdirSync(FOLDER).map((file) => readFileSync(new URL(file, FOLDER), 'utf8')).join('');
  const all = [...source.matchAll(HEADED)];
  assert.equal(all.length, source.match(/^-- name: /gm).length);
  const forms = (wanted) => all.filter(([, , engine]) => engine === wanted).map(([, name, , text]) => [name, text]);
  return new Map([...forms(undefined), ...forms('postgres')]);
}

/** Those that control a transaction or a session cannot be prepared, so they are run. */
const trial = ([name, text]) => `BEGIN; ${PREPARABLE.test(text) ? `PREPARE "${name}" AS` : 'SAVEPOINT trial; SAVEPOINT preview;'} ${text}; ROLLBACK;\n`;

/** A proxy that holds the server's answers until the client is silent, and so counts how often the client waits for them. */
async function countingProxy(url) {
  const proxy = { waits: 0, url: new URL(url) };
  proxy.server = createServer((client) => {
    const server = connect(new URL(url).port, '127.0.0.1').pause();
    const silence = setTimeout(() => (proxy.waits++, server.resume()), 10);
    client.on('data', (chunk) => (server.pause().write(chunk), silence.refresh()));
    server.on('data', (chunk) => client.write(chunk));
    for (const [one, other] of [[client, server], [server, client]]) one.on('error', () => {}).on('close', () => other.destroy());
  }).listen(0, '127.0.0.1');
  await once(proxy.server, 'listening');
  proxy.url.port = proxy.server.address().port;
  return proxy;
}

scenarios('Named statements', () => {
  scenario('round trips to PostgreSQL do not grow with a batch', { engine: 'postgres' }, async (stage) => {
    const { agent, database, github, plane, router } = stage;
    const BATCH = 100;
    github.webhooks.drop(({ payload }) => payload.action !== 'created' || payload.comment);
    for (let count = 0; count <= BATCH; count++) agent.createDiscussion(plane, finding({ finding_fingerprint: `key-${count}` }));
    await stage.settled();
    await router.stop();
    github.faults.inject('hang-after', { times: Infinity, when: ({ kind }) => kind === 'mutation' });
    const proxy = await countingProxy(database.url);
    stage.write('store.url', proxy.url.href);
    const waitsFor = async (events) => {
      sql(stage, `TRUNCATE rulings, posts, handoffs, fingerprints, outbox; UPDATE threads SET data = NULL;
        INSERT INTO undecided (event_id) SELECT id FROM events ORDER BY id LIMIT ${events}`);
      const [waits, decisions] = [proxy.waits, router.decisions().length];
      await router.start();
      await router.waitFor(() => router.decisions().length >= decisions + events);
      await router.kill();
      return proxy.waits - waits;
    };
    try {
      const [one, many] = [await waitsFor(1), await waitsFor(1 + BATCH)];
      assert.equal(sql(stage, 'SELECT 1 FROM handoffs').length, 1 + BATCH);
      assert.ok(many - one < BATCH / 2, `${one} waits for one event, ${many} for ${1 + BATCH}`);
    } finally {
      proxy.server.close();
    }
  });

  scenario('PostgreSQL takes every one', { engine: 'postgres' }, async (stage) => {
    await stage.router.stop();
    const [beginnings, others] = [true, false].map((begins) => [...statements()].filter(([, text]) => text.startsWith('BEGIN') === begins));
    sql(stage, beginnings.map(([, text]) => `${text}; ROLLBACK;\n`).join('') + others.map(trial).join(''));
    assert.throws(() => sql(stage, trial(['foreign', 'SELECT iif(1, 2, 3)'])), /function iif.* does not exist/);
  });

  scenario('PostgreSQL reads no growing table whole, but for a rare change to all of it', { engine: 'postgres' }, async (stage) => {
    await stage.router.stop();
    const all = statements();
    const explain = ([name, text]) => {
      const nulls = Array(Math.max(0, ...[...text.matchAll(/\$(\d+)/g)].map(([, place]) => place))).fill('NULL');
      return `PREPARE "${name}" AS ${text}; INSERT INTO plans VALUES ('${name}', plan_of('"${name}"${nulls.length ? `(${nulls})` : ''}'));`;
    };
    sql(stage, `CREATE TABLE plans (name TEXT, plan TEXT);
      CREATE FUNCTION plan_of(call TEXT, OUT plan TEXT) LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'EXPLAIN (FORMAT YAML) EXECUTE ' || call INTO plan; END $$;
      ${all.get('configure_session')};
      ${[...all].filter(([, text]) => PREPARABLE.test(text)).map(explain).join('\n')}`);
    const whole = /"Seq Scan"(?:\n.*){1,5}?Relation Name: "(events|rulings|handoffs|threads|outbox|posts|texts)"/;
    const names = sql(stage, 'SELECT name, plan FROM plans ORDER BY name').filter(({ plan }) => whole.test(plan)).map(({ name }) => name);
    assert.deepEqual(names, ['forget_deleted_texts', 'rename_threads', 'set_back_effects']);
  });

  const POSTS = 300;
  for (const [statistics, prepare] of [['none', ''], ['those of tiny tables', 'VACUUM ANALYZE events, handoffs, outbox, threads']]) {
    scenario(`PostgreSQL reads a few rows for each post, when its statistics are ${statistics}`, { engine: 'postgres' }, async (stage) => {
      const { agent, plane, github, router, settled } = stage;
      await assertRoutes(stage);
      sql(stage, prepare);
      await assertRoutes(stage);
      github.webhooks.drop(({ payload }) => payload.action !== 'created');
      for (let count = 2; count < POSTS; count++) agent.createDiscussion(plane, finding({ finding_fingerprint: `key-${count}` }));
      await router.waitFor(() => plane.discussions.every(({ comments }) => comments.length > 0));
      await settled();
      await router.stop();
      // A session reports its counts when it ends.
      const counts = () => Object.fromEntries(sql(stage, `SELECT relname, n_tup_ins AS added, seq_tup_read + idx_tup_fetch AS read
        FROM pg_stat_user_tables WHERE schemaname = current_schema()`).map((row) => [row.relname, row]));
      await waitFor(() => counts().handoffs.added === POSTS);
      const all = counts();
      for (const { relname, added, read } of [all.events, all.handoffs, all.threads, all.outbox]) {
        assert.ok(read < 30 * added, `${read} rows of ${relname}`);
      }
    });
  }
});
