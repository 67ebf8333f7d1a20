// What an operator does to a stage's router and its store.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { finding } from './posts.js';

/** Commands aimed at the stage's router. `text` and `json` must succeed; `fails` must not. */
export function commands({ run, router }) {
  const any = (command, ...args) => run(command, '--url', router.adminOrigin, ...args);
  const text = async (...args) => {
    const { status, stdout, stderr } = await any(...args);
    assert.equal(status, 0, stderr);
    return stdout;
  };
  const json = async (...args) => JSON.parse(await text(...args, '--json'));
  const fails = async (args, status, message) => {
    const result = await any(...args);
    assert.deepEqual([result.status, result.stdout], [status, ''], args.join(' '));
    assert.match(result.stderr, message);
  };
  const titles = async (...args) => (await json('handoffs', ...args)).handoffs.map(({ title }) => title);
  return { text, json, fails, titles };
}

/** Posts a finding with a fingerprint of its own, and lets the router settle. */
export async function post({ agent, plane, settled }, title, { repository = plane, ...meta } = {}) {
  const thread = agent.createDiscussion(repository, finding({ title, finding_fingerprint: title, ...meta }));
  await settled();
  return thread;
}

/** Posts a finding() without telling the router. Returns its payload. */
export const withheldFinding = ({ agent, plane, withheld }, fields) => withheld(() => agent.createDiscussion(plane, finding(fields)));

/** The whole store of a router that has stopped. */
export const savedStore = ({ folder, database }) => database?.dump() ?? readFileSync(join(folder, 'rj-router.db'));

/** Puts what savedStore() gave in the store's place, or else nothing. */
export function replaceStore({ folder, database }, saved) {
  if (database) return database.replace(saved);
  for (const suffix of ['', '-wal', '-shm']) rmSync(join(folder, `rj-router.db${suffix}`), { force: true });
  if (saved) writeFileSync(join(folder, 'rj-router.db'), saved);
}

/** Runs SQL on the store: one SELECT, whose rows it gives, or any other statements. */
export function sql({ folder, database }, statements) {
  if (database) return database.sql(statements);
  const output = execFileSync('sqlite3', ['-json', '-cmd', '.timeout 5000', join(folder, 'rj-router.db'), statements], { encoding: 'utf8' });
  return output ? JSON.parse(output) : [];
}
