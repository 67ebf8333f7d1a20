// The time and peak memory of `backtest`, on copies of the events that a real router stored for some conversations.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { sql } from '../support/operator.js';
import { block, finding, report } from '../support/posts.js';
import { Stage } from '../support/stage.js';

const { values } = parseArgs({ options: { events: { type: 'string', default: '100000' }, 'no-echoes': { type: 'boolean' } } });
const goal = Number(values.events);

/** Per round: a finding that is answered, a report of three findings that is answered, and a stranger's question. */
async function converse({ agent, stranger, maintainer, plane, settled }, round) {
  const findings = ['high', 'medium', 'low'].map((severity) => [severity, `Outdated ${severity} library ${round}`]);
  const handed = [
    ['hexstrike-ai', agent.createDiscussion(plane, finding({ title: `Key ${round}`, finding_fingerprint: `key-${round}` }))],
    ['ironclaw', agent.createDiscussion(plane, report({ from: 'gateway-direct', campaign: 'oc-dep-audit', findings }))],
  ];
  maintainer.comment(stranger.createDiscussion(plane, { title: 'A question', body: 'How do I start?' }), 'See the manual.');
  for (const type of ['acknowledge', 'response']) {
    await settled();
    for (const [from, thread] of handed) agent.comment(thread, `On it.\n\n${block({ from, message_type: type })}`);
  }
  await settled();
}

/** Each copy of the events is in a repository of its own, so that it repeats no finding, and comes five minutes later. */
function grow(stage, originals, events) {
  const [{ stored }] = sql(stage, 'SELECT count(*) AS stored FROM events');
  const [from, to] = [stored / originals, Math.ceil(events / originals)];
  sql(stage, `CREATE TEMP TABLE copies AS SELECT value AS n, value * 1000000 AS offset FROM generate_series(${from}, ${to - 1});
    INSERT INTO events (thread_id, digest, received_at, source, kind, thread, sender, post, hash, data)
    SELECT thread_id + offset, digest, received_at + n * 300000, source, kind, thread, sender, post, hash,
           json_set(data, '$.repository_id', offset, '$.opening.id', (data ->> '$.opening.id') + offset * 1000)
    FROM copies CROSS JOIN events WHERE id <= ${originals} ORDER BY n, id;
    INSERT INTO texts SELECT thread_id + offset, post, hash, editor, last_event_id, body FROM copies CROSS JOIN texts WHERE thread_id < 1000000;
    INSERT INTO rulings (event_id, turn, decided_at, outcome, config_version, data)
    SELECT id, id, decided_at, outcome, config_version, rulings.data
    FROM events JOIN rulings ON event_id = (id - 1) % ${originals} + 1 WHERE id > ${stored}`);
}

/** Leaves the costlier events, with ids from 1 and no gaps. */
function dropEchoes(stage) {
  sql(stage, `CREATE TEMP TABLE kept AS SELECT event_id AS old FROM rulings WHERE outcome <> 'echo' ORDER BY event_id;
    DELETE FROM events WHERE id NOT IN kept;
    DELETE FROM rulings WHERE event_id NOT IN kept;
    UPDATE events SET id = (SELECT rowid FROM kept WHERE old = id);
    UPDATE rulings SET event_id = (SELECT rowid FROM kept WHERE old = event_id);
    UPDATE rulings SET turn = event_id`);
}

const stage = await Stage.create({ conf: 'agents.conf' });
try {
  await stage.router.start();
  for (let round = 0; round < 4; round++) await converse(stage, round);
  await stage.router.stop();
  if (values['no-echoes']) dropEchoes(stage);
  const mix = sql(stage, 'SELECT outcome, count(*) AS count FROM rulings GROUP BY outcome');
  console.log(`mix: ${mix.map(({ outcome, count }) => `${count} ${outcome}`).join(', ')}`);
  const originals = mix.reduce((sum, { count }) => sum + count, 0);
  const proposed = stage.write('new.conf', readFileSync(stage.configFile, 'utf8').replace('label_contains = "credential"', 'label_contains = "key"'));

  const row = (...cells) => console.log(cells.map((cell) => `${cell}`.padStart(12)).join(''));
  row('events', 'threads', 'changed', 'seconds', 'CPU seconds', 'peak MiB');
  for (const events of [goal / 10, goal]) {
    grow(stage, originals, events);
    const command = [process.env.RJ_ROUTER, 'backtest', '-c', stage.configFile, proposed, '--json'];
    const { status, stdout, stderr, error } = spawnSync('time', ['-f', '%e %U %S %M', ...command], { encoding: 'utf8' });
    assert.equal(status, 0, error ? 'this needs GNU time' : stderr);
    const [seconds, user, system, kibibytes] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
    const result = JSON.parse(stdout);
    row(result.events, result.threads, result.changed_threads, seconds, (user + system).toFixed(2), (kibibytes / 1024).toFixed(1));
  }
} finally {
  await stage.close();
}
