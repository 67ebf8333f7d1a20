// Makes a SQLite store large by copying the rows that a real router wrote for one handoff.
import { execFileSync } from 'node:child_process';

const FIRST_THREAD = 1_000_000;
const EVENTS_PER_THREAD = 10;
const FAR_FUTURE = 4_000_000_000_000;

const sql = (file, script) => execFileSync('sqlite3', ['-bail', file], { input: script, encoding: 'utf8' });

/** Copies the table's first row `count` times, as i = 1, 2..., with those columns changed. */
function copies(file, table, count, changes, where = 'true') {
  const columns = sql(file, `SELECT name FROM pragma_table_info('${table}')`).trim().split('\n');
  return `INSERT INTO ${table} SELECT ${columns.map((name) => changes[name] ?? name).join(', ')}
    FROM (SELECT * FROM ${table} WHERE ${where} LIMIT 1), (SELECT value AS i FROM generate_series(1, ${count}));`;
}

/** Adds ten decided events, an open handoff and its finished effects for each of `threads` more threads. */
export function enlarge(file, threads) {
  const thread = `${FIRST_THREAD} + i`;
  const threadOfEvent = `${FIRST_THREAD} + 1 + (i - 1) / ${EVENTS_PER_THREAD}`;
  const handoff = "'ho_' || lower(hex(sha3(i)))";
  const handoffId = `substr(${handoff}, 1, 23)`;
  const eventId = '1000 + i';
  const effect = (kind) => copies(file, 'outbox', threads, {
    id: 'NULL', thread_id: thread, event_id: `1001 + (i - 1) * ${EVENTS_PER_THREAD}`, key: kind === 'push' ? "'msg_' || i" : 'key',
    state: "'done'", ended_at: 'created_at', due_at: 0,
  }, `kind = '${kind}'`);
  sql(file, [
    'PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000; BEGIN;',
    copies(file, 'events', threads * EVENTS_PER_THREAD, {
      id: eventId, thread_id: threadOfEvent, digest: 'i', delivery: "'copy-' || i", thread: `'acme/plane#' || (${threadOfEvent})`,
      data: `json_set(data, '$.number', ${threadOfEvent}, '$.opening.id', ${threadOfEvent})`,
    }),
    copies(file, 'rulings', threads * EVENTS_PER_THREAD, { event_id: eventId, turn: eventId }),
    copies(file, 'threads', threads, {
      id: thread, number: thread, github_id: thread, data: `json_set(data, '$.id', ${thread}, '$.number', ${thread})`,
    }),
    copies(file, 'texts', threads, { thread_id: thread }),
    copies(file, 'posts', threads, { thread_id: thread }),
    copies(file, 'handoffs', threads, {
      serial: 'NULL', id: handoffId, thread_id: thread, due_at: `${FAR_FUTURE} + i`, data: `json_set(data, '$.id', ${handoffId})`,
    }),
    copies(file, 'fingerprints', threads, { fingerprint: 'lower(hex(sha3(-i)))', handoff_id: handoffId }),
    ...['labels', 'comment', 'move', 'push'].map(effect),
    'COMMIT; PRAGMA journal_mode = WAL;',
  ].join('\n'));
}

export const isIndexed = (file) => Number(sql(file, 'SELECT (SELECT max(id) / 1024 FROM events) - count(bits) FROM search_index')) <= 0;

/** Afterwards the one file holds the whole store. */
export const checkpoint = (file) => sql(file, 'PRAGMA wal_checkpoint(TRUNCATE)');
