// The check of includes that "make lint" runs.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';

/** Checks a tree in which each file includes one header. */
function check(files) {
  const root = mkdtempSync(join(tmpdir(), 'rj-includes-'));
  for (const [path, header] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `#include "${header}"\n`);
  }
  const { status, stderr } = spawnSync(process.execPath, [fileURLToPath(new URL('../includes.js', import.meta.url)), root], { encoding: 'utf8' });
  rmSync(root, { recursive: true });
  return [status, stderr.trim()];
}

describe('The check of includes', () => {
  for (const [files, message] of [
    [{ 'engine/a.c': 'store/b.h', 'store/b.c': 'store/b.h' }, ''],
    [{ 'store/a.c': 'engine/b.h' }, 'store/a.c: the include of engine/b.h points up'],
    [{ 'base/a.c': 'base/b.h', 'base/b.h': 'base/a.h' }, 'a circle: base/a > base/b > base/a'],
    [{ 'api/a.c': 'store/db/query.h' }, 'api/a.c: the include of store/db/query.h is for the store alone'],
    [{ 'engine/a.c': 'net/client.h' }, 'engine/a.c: the include of net/client.h gives an offline layer the network'],
  ]) {
    it(message || 'passes includes that run down', () => assert.deepEqual(check(files), [message ? 1 : 0, message]));
  }
});
