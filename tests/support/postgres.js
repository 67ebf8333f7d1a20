// PostgreSQL for the tests: a real server in a temporary folder, and a schema on it for each stage.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './port.js';

/** Where a stage keeps its store, unless it says. */
export const ENGINE = process.env.RJ_ENGINE || (process.env.RJ_POSTGRES_URL ? 'postgres' : 'sqlite');
if (!['sqlite', 'postgres'].includes(ENGINE)) throw new Error(`RJ_ENGINE must be sqlite or postgres, not ${ENGINE}`);

const VERSIONS = '/usr/lib/postgresql';
const PSQL_FLAGS = ['-XAtq', '-v', 'ON_ERROR_STOP=1'];
// Its input ends when this process does, however that comes about.
const JANITOR = 'read -r _; "$1" stop -D "$2/data" -m immediate; rm -rf "$2"';

/** Debian keeps the server's programs off $PATH. */
function program(name) {
  const versions = existsSync(VERSIONS) ? readdirSync(VERSIONS).sort((a, b) => b - a) : [];
  return versions.map((version) => join(VERSIONS, version, 'bin', name)).find(existsSync) ?? name;
}

/** PostgreSQL refuses to run as root. */
function owner() {
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
}

/** It keeps its data and its `url` across stops. close() removes it, and so does the end of this process. */
export class Server {
  folder = mkdtempSync(join(tmpdir(), 'rj-router-postgres-'));
  #data = join(this.folder, 'data');
  #logFile = join(this.folder, 'log');
  #owner = owner();
  #janitor;
  #env;

  /** Options: `fsync`, to pay for durability as a real server does; `settings`, more of postgresql.conf; `env`. */
  static async start({ fsync = false, settings, env } = {}) {
    const server = new Server();
    server.#env = { ...process.env, ...env };
    try {
      await server.#create({ fsync, ...settings });
      await server.start();
    } catch (error) {
      await server.close();
      throw error;
    }
    return server;
  }

  get log() {
    return existsSync(this.#logFile) ? readFileSync(this.#logFile, 'utf8') : '';
  }

  /** Resolves once it takes connections. */
  start() {
    return this.#control('start');
  }

  stop() {
    return this.#control('stop', '-m', 'fast');
  }

  /** Ends all its processes with no checkpoint, so that the next start is a recovery from a crash. */
  kill() {
    return this.#control('stop', '-m', 'immediate');
  }

  async close() {
    if (this.#janitor.stdin.writableEnded) return;
    this.#janitor.ref();
    this.#janitor.stdin.end();
    await once(this.#janitor, 'exit');
  }

  async #create(settings) {
    if (this.#owner.uid) chownSync(this.folder, this.#owner.uid, this.#owner.gid);
    this.#janitor = spawn('sh', ['-c', JANITOR, 'sh', program('pg_ctl'), this.folder], {
      ...this.#owner, cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.#janitor.unref();
    this.#janitor.stdin.unref();

    const [password, passwordFile] = [randomBytes(16).toString('hex'), join(this.folder, 'password')];
    writeFileSync(passwordFile, password, { mode: 0o600 });
    if (this.#owner.uid) chownSync(passwordFile, this.#owner.uid, this.#owner.gid);
    await this.#run('initdb', '-U', 'rj', '--auth=md5', `--pwfile=${passwordFile}`, '-E', 'UTF8', '--no-locale', '--no-sync');
    this.port = await freePort();
    this.url = `postgresql://rj:${password}@127.0.0.1:${this.port}/postgres`;
    const all = { listen_addresses: '127.0.0.1', port: this.port, unix_socket_directories: '', max_connections: 200, ...settings };
    appendFileSync(join(this.#data, 'postgresql.conf'), Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`).join(''));
  }

  #control(...args) {
    return this.#run('pg_ctl', '--wait', '--log', this.#logFile, ...args);
  }

  async #run(name, ...args) {
    await promisify(execFile)(program(name), ['-D', this.#data, ...args], { ...this.#owner, cwd: this.folder, env: this.#env }).catch(({ code, message }) => {
      throw new Error(code === 'ENOENT' ? "This needs PostgreSQL's server. './bootstrap check' installs it." : message + this.log);
    });
  }
}

let shared;
const sharedUrl = async () => process.env.RJ_POSTGRES_URL || (await (shared ??= Server.start())).url;

/** An empty store: a schema of its own. */
export class Database {
  schema = `stage_${randomBytes(8).toString('hex')}`;

  /** On `server`; or else on the one that $RJ_POSTGRES_URL names; or else on one that this process shares. */
  static async create(server) {
    const database = new Database();
    const url = server?.url ?? await sharedUrl();
    database.url = `${url}${url.includes('?') ? '&' : '?'}options=-csearch_path%3D${database.schema}`;
    await promisify(execFile)(program('psql'), [...PSQL_FLAGS, '-c', `CREATE SCHEMA ${database.schema}`, url]);
    return database;
  }

  /** Runs one SELECT and gives its rows, or any other statements and gives none. */
  sql(statements) {
    const query = /^\s*SELECT\b/.test(statements);
    const input = query ? `SELECT coalesce(json_agg(found), '[]') FROM (${statements}) AS found` : statements;
    const output = execFileSync(program('psql'), [...PSQL_FLAGS, this.url], { input, encoding: 'utf8', stdio: 'pipe' });
    return query ? JSON.parse(output) : [];
  }

  /** The whole store, as the SQL that would make it again. */
  dump() {
    const script = execFileSync(program('pg_dump'), ['--schema', this.schema, this.url], { encoding: 'utf8' });
    // These lines hold a key that differs each time.
    return script.replace(/^\\(un)?restrict .*\n/gm, '');
  }

  /** Puts what dump() gave in the store's place, or else nothing. */
  replace(dump = `CREATE SCHEMA ${this.schema}`) {
    this.sql(`DROP SCHEMA ${this.schema} CASCADE;\n${dump}`);
  }
}
