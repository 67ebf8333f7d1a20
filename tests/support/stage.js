// A router beside a stand-in GitHub, in a temporary folder: what a scenario, the demo and the benchmark play on.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bearer, exchange } from '../github/http.js';
import { GitHub } from '../github/index.js';
import { stringify } from '../github/json.js';
import { webhookRequest } from '../github/webhooks.js';
import { formatSettings, merge, shippedWith } from './config.js';
import { Database, ENGINE } from './postgres.js';
import { AGENT_LOGIN } from './posts.js';
import { runProgram } from './program.js';
import { Router } from './router.js';

export const MAINTAINER = 'octocat';
const ADMIN_TOKEN = randomBytes(24).toString('hex');

/** The agents and the rule of a stage that names no shipped file. */
export const DEFAULT_ROUTING = {
  repositories: ['acme/*'],
  agents: ['ironclaw', 'hexstrike-ai', 'picoclaw'].map((name) => ({ name, logins: [AGENT_LOGIN] })),
  rules: [
    { name: 'credentials', match: { label_contains: 'credential' }, handoff: 'hexstrike-ai', category: 'Security Advisories' },
  ],
};

function plumbing({ github, database }) {
  return {
    webhook: { listen: '127.0.0.1:0', path: '/webhook', secret_file: 'webhook.secret' },
    admin: { listen: '127.0.0.1:0', token_file: 'admin.token' },
    github: {
      app_id: `${github.auth.app.id}`, private_key_file: 'app.pem', api_url: github.url, pacing: false, read_lag: '50ms',
    },
    store: { path: 'rj-router.db', ...(database && { url_file: 'store.url', lease: '2s' }) },
    outbox: { retry_min: '50ms', retry_max: '500ms' },
    log: { format: 'json', level: 'debug' },
    maintainers: [MAINTAINER],
  };
}

/** Its methods are bound, so that a scenario can take them out by name. */
export class Stage {
  secret = randomBytes(20).toString('hex');
  adminToken = ADMIN_TOKEN;
  folder = mkdtempSync(join(tmpdir(), 'rj-router-'));
  configFile = join(this.folder, 'rj-router.conf');
  #webhookPath;

  /**
   * Options: `conf` and `settings` as for configure(); `github` for GitHub.start(); `hook` for
   * Webhooks.add(); `files`, more files by name; `engine`, 'sqlite' or 'postgres'; `server`, a Server of
   * postgres.js to keep the store on. The router is not started yet.
   */
  static async create({ github, server, engine = server ? 'postgres' : ENGINE, ...options } = {}) {
    const database = engine === 'postgres' ? await Database.create(server) : undefined;
    return new Stage(await GitHub.start(github), { database, ...options });
  }

  constructor(github, { conf, settings, hook, files, database }) {
    this.database = database;
    if (database) this.write('store.url', `${database.url}\n`);
    this.github = github;
    this.plane = github.addRepository('acme/plane');
    this.agent = github.as(AGENT_LOGIN);
    this.maintainer = github.as(MAINTAINER);
    this.stranger = github.as('stranger');
    this.hook = github.webhooks.add({ secret: this.secret, ...hook });
    this.router = new Router(this.configFile, () => (this.hook.url = this.router.webhookOrigin + this.#webhookPath));
    const secrets = { 'webhook.secret': `${this.secret}\n`, 'admin.token': `${ADMIN_TOKEN}\n`, 'app.pem': github.privateKey };
    for (const [name, content] of Object.entries({ ...secrets, ...files })) this.write(name, content);
    this.configure({ conf, settings });
  }

  /** Writes a file in the stage's folder, and returns its path. */
  write = (name, content) => {
    const path = join(this.folder, name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  };

  /**
   * Writes the configuration: the file `conf` of conf/, or else DEFAULT_ROUTING, pointed at the stand-in,
   * with `settings` merged over it. An undefined setting is removed.
   */
  configure = ({ conf, settings = {} } = {}) => {
    const all = merge({ ...plumbing(this), ...(!conf && DEFAULT_ROUTING) }, settings);
    this.#webhookPath = all.webhook.path;
    writeFileSync(this.configFile, `${conf ? shippedWith(conf, all) : formatSettings(all)}\n`);
  };

  /** Runs `rj-router COMMAND -c FILE ARGUMENT...` to its end. */
  run = (command, ...args) => runProgram([command, '-c', this.configFile, ...args]);

  /**
   * Posts a delivery that the stand-in did not make: `payload`, or `json` as text. Options are those of
   * webhookRequest(), and `url`. Resolves to the response.
   */
  deliver = ({ payload, url = this.hook.url, ...options }) => (
    exchange(url, webhookRequest({ event: 'discussion', json: stringify(payload ?? null), secret: this.secret, ...options }))
  );

  /** Makes `change()` without telling the router. Returns the payload that it would have been sent first. */
  withheld = (change) => {
    const { webhooks } = this.github;
    const undo = webhooks.hold();
    change();
    undo();
    return webhooks.held.splice(0)[0].payload;
  };

  /** A request to the admin listener, with the admin token. Options are those of exchange(). */
  admin = (path, { headers, ...options } = {}) => (
    exchange(this.router.adminOrigin + path, { ...options, headers: { ...bearer(ADMIN_TOKEN), ...headers } })
  );

  /** Waits until all is decided and logged, all effects are done or parked, and the stand-in has nothing under way. */
  settled = () => this.router.waitFor(async () => {
    const { webhooks } = this.github;
    const attempts = webhooks.attempts.length;
    if (!this.github.idle) return false;
    const { journal, outbox } = (await this.admin('/api/v1/status')).json;
    await this.router.caughtUp();
    return journal.undecided === 0 && outbox.pending === 0 && this.github.idle && webhooks.attempts.length === attempts;
  }, 'the router to settle');

  /** Stops both and removes the folder. Fails if the router crashed, leaked, or sent what GitHub would not take. */
  close = async () => {
    try {
      if (this.router.running) await this.router.stop();
    } finally {
      await this.github.stop();
      rmSync(this.folder, { recursive: true });
    }
    if (this.github.mistakes.length > 0) throw new Error(`GitHub was sent mistakes:\n${this.github.mistakes.join('\n')}`);
  };
}
