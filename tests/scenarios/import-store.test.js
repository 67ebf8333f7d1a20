import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '../support/postgres.js';
import { finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { withTeam } from '../support/team.js';

const SQLITE = { engine: 'sqlite' };
const POSTGRES = { engine: 'postgres' };
const SHARED = { store: { url_file: 'store.url' } };
const fileOf = ({ folder }) => join(folder, 'rj-router.db');
const sqlite = (file, sql) => JSON.parse(execFileSync('sqlite3', ['-json', file, sql], { encoding: 'utf8' }) || '[]');

async function newDatabase({ write }) {
  const database = await Database.create();
  write('store.url', database.url);
  return database;
}

/** Leaves a stopped router's file with one routed post, and a configuration that names an empty database. */
async function readyToMove(stage) {
  stage.agent.createDiscussion(stage.plane, finding({ title: 'Tab\t, \\N, \\. and ключ', text: 'One\r\n\\.\ntwo' }));
  await stage.settled();
  await stage.router.stop();
  stage.configure({ settings: SHARED });
  return newDatabase(stage);
}

async function assertFails(running, cause) {
  const { status, stdout, stderr } = await running;
  assert.match(stdout + stderr, cause);
  assert.equal(status, 1);
  return stdout + stderr;
}

scenarios('import-store', () => {
  scenario('every cell arrives, and the file is unchanged', SQLITE, async (stage) => {
    const database = await readyToMove(stage);
    const file = fileOf(stage);
    sqlite(file, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500)
      INSERT INTO usage SELECT printf('%.*c', i % 1000, 'x') || char(9, 10, 13, 92), i FROM n`);
    const before = readFileSync(file);
    const { status, stdout, stderr } = await stage.run('import-store', file, '--json');
    assert.equal(status, 0, stderr);
    assert.match(stderr, /100%/);
    assert.ok(readFileSync(file).equals(before));
    const { tables } = JSON.parse(stdout);
    const names = sqlite(file, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'replicas' ORDER BY 1");
    assert.deepEqual(Object.keys(tables), names.map(({ name }) => name));
    const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
    for (const [name, count] of Object.entries(tables)) {
      // In halves, to fit a child's output buffer.
      for (const part of name === 'usage' ? ['at % 2 = 0', 'at % 2 = 1'] : ['true']) {
        const query = `SELECT * FROM ${name} WHERE ${part}`;
        assert.deepEqual(sorted(database.sql(query)), sorted(sqlite(file, query)), name);
      }
      assert.deepEqual(database.sql(`SELECT count(*) FROM ${name}`), [{ count }]);
    }
    await assertFails(stage.run('import-store', file), /already holds data/);
  });

  scenario('after a kill and a move, work goes on and nothing repeats', { ...SQLITE, start: false }, withTeam({}, async (stage) => {
    const { github, router, post, hex, settled, reaches } = stage;
    let first;
    const payload = stage.withheld(() => (first = post({ title: 'First' })));
    await stage.deliver({ payload });
    const offer = await hex.offered();
    await settled();
    const outage = github.faults.inject('error-before', { times: Infinity });
    const second = post({ title: 'Second' });
    await router.waitFor(() => outage.hits > 0 && hex.requests.length === 2);
    await router.kill();
    outage.remove();

    await newDatabase(stage);
    stage.reconfigure(SHARED);
    assert.match((await stage.run('import-store', fileOf(stage))).stdout, /^Imported \d+ rows/m);
    await router.start();
    assert.match(JSON.stringify((await stage.deliver({ payload })).json), /duplicate/);
    const third = post({ title: 'Third' });
    await reaches(second, 'open');
    await reaches(third, 'open');
    await settled();
    assert.deepEqual([first, second, third].map(({ comments }) => comments.length), [1, 1, 1]);
    hex.respond(offer);
    await reaches(first, 'resolved');
  }));

  scenario('a failure half-way leaves the database empty', SQLITE, async (stage) => {
    const database = await readyToMove(stage);
    sqlite(fileOf(stage), "INSERT INTO usage VALUES ('bad', 'not a number')");
    await assertFails(stage.run('import-store', fileOf(stage)), /the table usage: invalid input/);
    assert.deepEqual(database.sql('SELECT id FROM events'), []);
    sqlite(fileOf(stage), "DELETE FROM usage WHERE name = 'bad'");
    assert.equal((await stage.run('import-store', fileOf(stage))).status, 0);
  });

  scenario('it refuses what is in use, missing or not a store', SQLITE, async (stage) => {
    const { run, router, write } = stage;
    await assertFails(run('import-store', fileOf(stage)), /names no PostgreSQL database/);
    await newDatabase(stage);
    stage.configure({ settings: SHARED });
    await assertFails(run('import-store', fileOf(stage)), /another rj-router is using it/);
    await assertFails(run('import-store', `${fileOf(stage)}x`), /No such file/);
    assert.ok(!existsSync(`${fileOf(stage)}x`));
    await assertFails(run('import-store', write('notes', 'Not a store.')), /not a database/);
    await router.restart();
    await stage.settled();
    await assertFails(run('import-store', fileOf(stage)), /a router is using it/);
    await router.stop();
    assert.equal((await run('import-store', fileOf(stage))).status, 0);
  });
});

scenarios('With store.url', () => {
  scenario('commands follow it', POSTGRES, async ({ agent, plane, settled, run, configFile, configure, folder, router, admin, write }) => {
    agent.createDiscussion(plane, finding());
    await settled();
    assert.deepEqual((await admin('/api/v1/status')).json.store, { engine: 'postgresql', replicas: 1 });
    assert.match((await run('status', '--url', router.adminOrigin)).stdout, /Store: +PostgreSQL; live replicas: 1/);
    assert.match((await run('doctor')).stdout, /the store in PostgreSQL is readable/);
    await assertFails(run('backup', join(folder, 'copy.db')), /pg_dump/);
    await router.stop();
    configure({ settings: { store: { path: 'absent/rj-router.db' } } });
    assert.equal((await run('check')).status, 0);
    rmSync(join(folder, 'webhook.secret'));
    const { stdout } = await run('backtest', write('new.conf', readFileSync(configFile, 'utf8').replace('handoff = "hexstrike-ai"', 'handoff = "picoclaw"')), '--json');
    assert.equal(JSON.parse(stdout).changed_threads, 1);
  });

  scenario('a failure to connect shows no password', { ...POSTGRES, start: false }, async ({ database, write, run, configFile }) => {
    const url = Object.assign(new URL(database.url), { password: 'correct-horse', pathname: '/absent' });
    write('store.url', url.href);
    for (const command of [['doctor'], ['backtest', configFile]]) {
      assert.doesNotMatch(await assertFails(run(...command), /cannot open the store in PostgreSQL/), /correct-horse/);
    }
  });

  scenario('an admin token is required', { ...POSTGRES, start: false, settings: { admin: { token_file: undefined } } }, async ({ run }) => {
    for (const command of ['check', 'serve']) await assertFails(run(command), /url_file needs admin.token_file or admin.token_env/);
  });

  scenario('its password is redacted from posts', { ...SQLITE, start: false, settings: SHARED }, async (stage) => {
    for (const url of ['postgresql://rj:plum%2Fquince-pear@127.0.0.1/rj', 'postgresql://127.0.0.1/rj?password=plum%2Fquince-pear&user=rj']) {
      stage.write('store.url', url);
      await stage.router.start({ args: ['--dry-run'] });
      const { number } = stage.agent.createDiscussion(stage.plane, finding({ title: 'Saw plum/quince-pear and plum%2Fquince-pear today' }));
      await stage.settled();
      const { stdout } = await stage.run('thread', `acme/plane#${number}`, '--url', stage.router.adminOrigin, '--json');
      assert.match(stdout, /Saw .* today/);
      assert.doesNotMatch(stdout, /quince/);
      await stage.router.stop();
    }
  });
});
