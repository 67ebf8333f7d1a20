// tests/unit/store does the same on SQLite.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { sql } from '../support/operator.js';
import { scenario, scenarios } from '../support/scenario.js';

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
const trial = ([name, text]) => `BEGIN; ${PREPARABLE.test(text) ? `PREPARE "${name}" AS` : 'SAVEPOINT trial;'} ${text}; ROLLBACK;\n`;

scenarios('Named statements', () => {
  scenario('PostgreSQL takes every one', { engine: 'postgres' }, async (stage) => {
    await stage.router.stop();
    const [beginnings, others] = [true, false].map((begins) => [...statements()].filter(([, text]) => text.startsWith('BEGIN') === begins));
    sql(stage, beginnings.map(([, text]) => `${text}; ROLLBACK;\n`).join('') + others.map(trial).join(''));
    assert.throws(() => sql(stage, trial(['foreign', 'SELECT iif(1, 2, 3)'])), /function iif.* does not exist/);
  });
});
