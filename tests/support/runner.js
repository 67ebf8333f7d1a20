// `rj-router work`, as a child process.
import { once } from 'node:events';
import { refuseSanitizerReport, spawnProgram } from './program.js';
import { waitFor } from './wait.js';

export class Runner {
  /** Its log, and its commands' standard error. */
  output = '';

  /** Resolves once it waits for work. `command` is a list of words, and `args` are the runner's options. */
  static async start({ url, token, command, args = [], env, cwd }) {
    const runner = new Runner(spawnProgram(['work', ...args, '--', ...command], { cwd, env: { RJ_ROUTER_URL: url, RJ_ROUTER_TOKEN: token, ...env } }));
    await runner.waitFor(() => runner.count('work.ready'));
    return runner;
  }

  constructor(child) {
    this.child = child;
    this.exited = once(child, 'exit');
    child.stderr.setEncoding('utf8').on('data', (text) => (this.output += text));
  }

  /** How often it has logged this event. */
  count(event) {
    return this.output.split(event).length - 1;
  }

  waitFor(probe) {
    return waitFor(probe).catch((error) => {
      throw new Error(`${error.message}\nThe runner said:\n${this.output}`);
    });
  }

  /** Resolves to its exit status. */
  async stop(signal = 'SIGTERM') {
    this.child.kill(signal);
    const [status] = await this.exited;
    refuseSanitizerReport(this.output);
    return status;
  }

  kill() {
    return this.stop('SIGKILL');
  }
}
