// Plays systemd's part: holds the listening sockets across any number of starts of the router.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { resolve } from 'node:path';
import { Helper } from './helper.js';
import { refuseSanitizerReport } from './program.js';

// Node accepts on any socket that it listens on, so a shell holds them. Each line of input starts the router.
const HOLDER = `while read -r _; do
  sh -c 'echo "pid $$"; LISTEN_PID=$$ exec "$@"' sh "$@" </dev/null
  echo "status $?"
done`;

export class Supervisor {
  /** "127.0.0.1:PORT" by the socket's name. */
  addresses = {};
  pid = null;

  static async create({ configFile }, { names = ['webhook', 'admin'], env } = {}) {
    const supervisor = new Supervisor();
    const servers = names.map(() => createServer().listen(0, '127.0.0.1'));
    await Promise.all(servers.map((server) => once(server, 'listening')));
    names.forEach((name, i) => (supervisor.addresses[name] = `127.0.0.1:${servers[i].address().port}`));
    supervisor.holder = new Helper('sh', ['-c', HOLDER, 'sh', resolve(process.env.RJ_ROUTER), 'serve', '-c', configFile], {
      env: { LISTEN_FDS: `${names.length}`, LISTEN_FDNAMES: names.join(':'), ...env },
      sockets: servers.map((server) => server._handle.fd),
    });
    servers.forEach((server) => server.close());
    return supervisor;
  }

  /** Waits for this in what the latest start has written. */
  said(pattern) {
    return this.holder.waitFor(() => pattern.exec(this.holder.output));
  }

  /** Resolves when the router is ready, or has failed. */
  async startRouter() {
    this.holder.output = '';
    this.holder.child.stdin.write('\n');
    this.pid = Number((await this.said(/pid (\d+)\n/))[1]);
    if ((await this.said(/"ready"|status \d+\n/))[0] !== '"ready"') this.pid = null;
  }

  async stopRouter() {
    process.kill(this.pid);
    this.pid = null;
    const [, status] = await this.said(/status (\d+)\n/);
    refuseSanitizerReport(this.holder.output);
    assert.equal(status, '0', this.holder.output);
  }

  async stop() {
    try {
      if (this.pid) await this.stopRouter();
    } finally {
      await this.holder.stop();
    }
  }
}
