// The routers under torture, behind one URL as behind a load balancer. Each is killed and started again on its own.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { exchange } from '../github/http.js';
import { Router } from '../support/router.js';

const LOG_LINES_KEPT = 20;

export class Fleet {
  kills = 0;
  /** The last warnings and errors of routers that have ended. */
  complaints = [];
  #stage;
  #ready = [];
  #turn = 0;
  #front = createServer((socket) => this.#forward(socket));

  /** Starts `size` routers on the stage's configuration, and points its hook at them. */
  static async start(stage, size) {
    const fleet = new Fleet(stage);
    await once(fleet.#front.listen(0, '127.0.0.1'), 'listening');
    stage.hook.url = `http://127.0.0.1:${fleet.#front.address().port}/webhook`;
    for (let count = 0; count < size; count++) await fleet.#add();
    return fleet;
  }

  constructor(stage) {
    this.#stage = stage;
  }

  /** Kills the router that `choice`, in [0, 1), picks, and starts another. */
  async killOne(choice) {
    const [router] = this.#ready.splice(Math.floor(choice * this.#ready.length), 1);
    await this.#end(router, 'kill');
    this.kills++;
    await this.#add();
  }

  /** The status of their store. Fails if one of them has ended by itself. */
  async status() {
    for (const router of this.#ready) await router.waitFor(() => true, 'the end of the run');
    const headers = { authorization: `Bearer ${this.#stage.adminToken}` };
    return (await exchange(`${this.#ready[0].adminOrigin}/api/v1/status`, { headers })).json;
  }

  async stop() {
    this.#front.close();
    await Promise.all(this.#ready.splice(0).map((router) => this.#end(router, 'stop')));
  }

  async #add() {
    const router = new Router(this.#stage.configFile, () => this.#ready.push(router));
    await router.start().catch((error) => {
      throw new Error([error.message, ...router.lines].join('\n'));
    });
  }

  async #end(router, how) {
    try {
      await router[how]();
    } finally {
      const loud = router.lines.filter((line) => !line.includes('"level":"info"'));
      this.complaints = [...this.complaints, ...loud].slice(-LOG_LINES_KEPT);
    }
  }

  #forward(socket) {
    const router = this.#ready[this.#turn++ % this.#ready.length];
    if (!router) {
      socket.destroy();
      return;
    }
    const onward = connect(new URL(router.webhookOrigin).port, '127.0.0.1');
    socket.on('error', () => onward.destroy()).pipe(onward).on('error', () => socket.destroy()).pipe(socket);
  }
}
