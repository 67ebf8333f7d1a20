// Makes the loaded store of format 1 large, by copies of one finished thread, and tells whether it has changed since.
import { readFileSync } from 'node:fs';
import { sql } from '../support/operator.js';
import { runScript } from './snapshot.js';

/** Copy i has the discussion id and the number FIRST + i, and adds i * STEP to the ids of events and effects. */
const FIRST = 1_000_000;
const STEP = 1000;

const TABLES = [...readFileSync(new URL('format-1/schema.sql', import.meta.url), 'utf8').matchAll(/^CREATE TABLE (\w+)/gm)].map(([, name]) => name);

function columnsOf(stage, table) {
  const query = stage.database
    ? `SELECT column_name AS name FROM information_schema.columns WHERE table_schema = current_schema AND table_name = '${table}' ORDER BY ordinal_position`
    : `SELECT name FROM pragma_table_info('${table}')`;
  return sql(stage, query).map(({ name }) => name);
}

/** Adds about `events` events. Returns {original: {handoff, events}, copies: [{handoff, number}]}. */
export function enlarge(stage, events) {
  const [old] = sql(stage, `SELECT threads.id, number, node_id, handoffs.id AS handoff,
    (SELECT count(*) FROM events WHERE thread_id = threads.id) AS events
    FROM threads JOIN handoffs ON thread_id = threads.id WHERE title = 'resolved'`);
  const count = Math.ceil(events / old.events);
  const serial = `(${FIRST} + i)`;
  const stem = old.handoff.slice(0, -`${FIRST}`.length);
  const renames = [
    [old.handoff, stem], [old.node_id, 'D_copy'], [`"id":${old.id}`, '"id":'], [`"post_id":${old.id}`, '"post_id":'],
    [`"number":${old.number}`, '"number":'], [`/discussions/${old.number}`, '/discussions/'],
  ];
  const renamed = (column) => renames.reduce((text, [from, start]) => `replace(${text}, '${from}', '${start}' || ${serial})`, column);
  const moved = (column) => `${column} + i * ${STEP}`;
  const copy = (table, changes, where = `thread_id = ${old.id}`) => {
    const values = columnsOf(stage, table).map((name) => ({ thread_id: serial, data: renamed('data'), ...changes })[name] ?? name);
    return `INSERT INTO ${table} SELECT ${values.join(', ')} FROM n, ${table} WHERE ${where};`;
  };
  runScript(stage, [
    `CREATE TEMP TABLE n AS WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < ${count}) SELECT i FROM r;`,
    copy('rulings', { event_id: moved('event_id') }, `event_id IN (SELECT id FROM events WHERE thread_id = ${old.id})`),
    copy('events', { id: moved('id'), delivery: "'copy-' || i || '-' || id", thread: `'acme/plane#' || ${serial}` }),
    copy('threads', { id: serial, number: serial, node_id: renamed('node_id') }, `id = ${old.id}`),
    copy('posts'),
    copy('handoffs', { serial: moved('serial'), id: renamed('id') }),
    copy('fingerprints', { handoff_id: renamed('handoff_id') }, `handoff_id = '${old.handoff}'`),
    copy('outbox', {
      id: moved('id'), event_id: moved('event_id'), offer: renamed('offer'), text: renamed('text'),
      key: `CASE WHEN agent IS NULL THEN key ELSE key || ${serial} END`,
    }, `thread_id = ${old.id} AND ended_at IS NOT NULL`),
  ].join('\n'));
  const copies = Array.from({ length: count }, (_, index) => FIRST + 1 + index).map((number) => ({ number, handoff: stem + number }));
  return { original: old, copies };
}

/** The names of the store's tables, and for each of format 1's the number of rows and the size of each column. */
export function summary(stage) {
  const names = stage.database
    ? 'SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema ORDER BY 1'
    : "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY 1";
  const sizes = TABLES.map((table) => {
    const columns = columnsOf(stage, table).map((name) => `sum(length(CAST("${name}" AS TEXT))) AS "${name}"`);
    return [table, sql(stage, `SELECT count(*) AS row_count, ${columns.join(', ')} FROM ${table}`)];
  });
  const damage = stage.database ? [] : sql(stage, "SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'");
  return { tables: sql(stage, names), damage, ...Object.fromEntries(sizes) };
}
