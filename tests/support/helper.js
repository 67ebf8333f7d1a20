// Other programs that a scenario runs beside the router.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { PATIENCE, waitFor } from './wait.js';

const environment = (env) => ({ ...process.env, PATH: `${process.env.PATH}:/usr/sbin`, no_proxy: '*', ...env });

/** Runs one to its end. Resolves to {stdout, stderr}, and rejects if it fails. */
export const runHelper = (command, args, env) => promisify(execFile)(command, args, { env: environment(env), timeout: PATIENCE });

/** One that runs until `stop()`. `sockets` become its descriptors from 3 on. */
export class Helper {
  output = '';
  #ended = false;

  constructor(command, args, { env, sockets = [] } = {}) {
    this.child = spawn(command, args, { env: environment(env), stdio: ['pipe', 'pipe', 'pipe', ...sockets] });
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on('data', (text) => (this.output += text));
    this.child.on('error', (error) => (this.output += error.message)).on('close', () => (this.#ended = true));
  }

  waitFor(probe) {
    return waitFor(() => {
      if (this.#ended) throw new Error('It has ended');
      return probe();
    }, `${probe}`).catch((cause) => {
      throw new Error(`${this.child.spawnfile}: ${cause.message}\n${this.output}`);
    });
  }

  async stop() {
    if (this.#ended) return;
    this.child.kill();
    await once(this.child, 'close');
  }
}

/** Runs `body(thing)`, and then stops the thing whatever happened. */
export async function using(thing, body) {
  try {
    await body(thing);
  } finally {
    await thing.stop();
  }
}
