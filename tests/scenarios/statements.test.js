// tests/unit/store does the same on SQLite.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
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

scenarios('Named statements', () => {
  scenario('PostgreSQL takes every one', { engine: 'postgres' }, async (stage) => {
    await stage.router.stop();
    const [beginnings, others] = [true, false].map((begins) => [...statements()].filter(([, text]) => text.startsWith('BEGIN') === begins));
    sql(stage, beginnings.map(([, text]) => `${text}; ROLLBACK;\n`).join('') + others.map(trial).join(''));
    assert.throws(() => sql(stage, trial(['foreign', 'SELECT iif(1, 2, 3)'])), /function iif.* does not exist/);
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
