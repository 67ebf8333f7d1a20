// `rj-router serve` on one configuration file, across any number of starts, and all that it has logged.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { NO_PORT } from '../github/http.js';
import { refuseSanitizerReport, spawnProgram } from './program.js';
import { waitFor } from './wait.js';

const LAST_WORDS = 8;

export class Router {
  /** Standard error, by line. */
  lines = [];
  /** The JSON lines among them, parsed. */
  log = [];
  /** More of its environment, at each start. */
  env = {};
  #configFile;
  #onListening;
  #child = null;
  #ended = null;

  /** `onListening()` is called after each start, when the ports are known. */
  constructor(configFile, onListening) {
    this.#configFile = configFile;
    this.#onListening = onListening;
  }

  get running() {
    return this.#child !== null;
  }

  get pid() {
    return this.#child.pid;
  }

  /** Resolves once it is ready. Then `webhookOrigin` and `adminOrigin` say where it listens. `files` limits its open files. */
  async start({ args = [], env, files } = {}) {
    assert.ok(!this.running, 'the router is already running');
    const since = this.lines.length;
    this.#ended = null;
    this.#child = spawnProgram(['serve', '-c', this.#configFile, ...args], { env: { ...this.env, ...env }, files, stdio: ['ignore', 'ignore', 'pipe'] });
    this.#child.on('close', (status, signal) => (this.#ended = { status, signal }));
    await once(this.#child, 'spawn');
    createInterface({ input: this.#child.stderr }).on('line', (line) => this.#read(line));

    // Patterns that fit the text format as well as JSON.
    const logged = (pattern) => this.lines.slice(since).map((line) => pattern.exec(line)).find(Boolean);
    await this.waitFor(() => logged(/\bready\b/), 'the router to be ready');
    const origin = (listener) => {
      const address = logged(new RegExp(`\\blistening\\b(?=.*${listener}).*?(127\\.0\\.0\\.1:\\d+)`))?.[1];
      // Without a port there is no host to name, and no client looks this scheme up.
      return address ? `http://${address}` : `${NO_PORT}${listener}`;
    };
    this.webhookOrigin = origin('webhook');
    this.adminOrigin = origin('admin');
    this.#onListening();
  }

  /** Ends it by SIGTERM, and fails unless it leaves cleanly. */
  async stop() {
    assert.deepEqual(await this.#end('SIGTERM'), { status: 0, signal: null }, `the router did not stop cleanly:\n${this.#lastWords}`);
  }

  async kill() {
    assert.equal((await this.#end('SIGKILL')).signal, 'SIGKILL', 'the router had already ended');
  }

  async restart(options) {
    await this.stop();
    await this.start(options);
  }

  signal(name) {
    this.#child.kill(name);
  }

  /** Sets the soft limit of one of prlimit(1)'s resources. An `fsize` of 1 is as good as a full disk. */
  limit(resource, value) {
    execFileSync('prlimit', [`--pid=${this.pid}`, `--${resource}=${value}:`]);
  }

  /** Whether each of its threads is in that state of proc(5). */
  threadsAre(state) {
    const tasks = `/proc/${this.pid}/task`;
    return readdirSync(tasks).every((task) => readFileSync(`${tasks}/${task}/stat`, 'utf8').includes(`) ${state} `));
  }

  /** As waitFor in wait.js, but gives up at once if the router has ended. */
  waitFor(probe, what = `${probe}`) {
    return waitFor(() => {
      if (this.#ended) throw new Error(`The router ended with ${JSON.stringify(this.#ended)} before ${what}:\n${this.#lastWords}`);
      return probe();
    }, what);
  }

  /** Lets what it has logged so far be read from the pipe. */
  async caughtUp() {
    for (let seen = -1; seen !== this.lines.length;) {
      seen = this.lines.length;
      await nextTurn();
      await nextTurn();
    }
  }

  /** The log entries that have all of these fields. */
  logged(fields) {
    return this.log.filter((entry) => Object.entries(fields).every(([name, value]) => entry[name] === value));
  }

  decisions(fields = {}) {
    return this.logged({ event: 'decision', ...fields });
  }

  /** Waits for the first decision that has these fields. */
  decision(fields) {
    return this.waitFor(() => this.decisions(fields)[0], `a decision with ${JSON.stringify(fields)}`);
  }

  get #lastWords() {
    return this.lines.slice(-LAST_WORDS).join('\n');
  }

  #read(line) {
    this.lines.push(line);
    if (line.startsWith('{')) this.log.push(JSON.parse(line));
  }

  async #end(signal) {
    const child = this.#child;
    child.kill(signal);
    try {
      await waitFor(() => this.#ended, `the router to end after ${signal}`);
    } finally {
      child.kill('SIGKILL');
      this.#child = null;
    }
    refuseSanitizerReport(this.lines.join('\n'));
    return this.#ended;
  }
}
