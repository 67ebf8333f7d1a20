// The routers under torture, behind nginx if they have a PostgreSQL server. Each is killed or frozen on its own.
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { bearer, exchange } from '../github/http.js';
import { freeAddress } from '../support/proxy.js';
import { behindNginx, newReplica } from '../support/replicas.js';

const LOG_LINES_KEPT = 20;
/** Longer than a stage's lease, so that others take up the work of a router that then goes on with it. */
const FREEZE = 3000;

/** A replica whose admin listener, the last in a stage's file, also keeps its address, so that runners find it again. */
async function newRouter({ configFile, write }) {
  const adminAddress = await freeAddress();
  const text = readFileSync(configFile, 'utf8').replace(/127\.0\.0\.1:0(?![^]*127\.0\.0\.1:0)/, adminAddress);
  return Object.assign(await newReplica({ configFile: write('replica.conf', text), write }), { adminAddress });
}

export class Fleet {
  kills = 0;
  freezes = 0;
  restarts = 0;
  /** The last warnings and errors of routers that have ended. */
  complaints = [];
  #stage;
  #server;
  #routers = [];
  #nginx;
  #thaws = new Map();

  /** Starts `size` routers on the stage's configuration, and points its hook at them. */
  static async start(stage, size, server, clock) {
    const fleet = new Fleet(stage, server);
    const routers = fleet.#routers;
    while (routers.length < size) routers.push(Object.assign(await newRouter(stage), { env: clock.env }));
    await Promise.all(routers.map((router) => fleet.#launch(router)));
    if (server) fleet.#nginx = await behindNginx(stage, routers);
    else stage.hook.url = `${routers[0].webhookOrigin}/webhook`;
    return fleet;
  }

  constructor(stage, server) {
    this.#stage = stage;
    this.#server = server;
  }

  get adminOrigins() {
    return this.#routers.map(({ adminOrigin }) => adminOrigin);
  }

  /** Kills the router that `choice`, in [0, 1), picks, and starts it again. */
  async killOne(choice) {
    const router = await this.#pick(choice);
    await this.#end(router, 'kill');
    this.kills++;
    await this.#launch(router);
  }

  /** The run goes on while it is frozen. */
  async freezeOne(choice) {
    const router = await this.#pick(choice);
    router.signal('SIGSTOP');
    this.freezes++;
    this.#thaws.set(router, delay(FREEZE).then(() => router.running && router.signal('SIGCONT')));
  }

  thawed() {
    return Promise.all(this.#thaws.values());
  }

  async restartDatabase() {
    await this.#server.kill();
    await this.#server.start();
    this.restarts++;
  }

  /** The status of their store. Fails if one of them has ended by itself. */
  async status() {
    for (const router of this.#routers) await router.waitFor(() => true, 'the end of the run');
    return this.#ask('status');
  }

  async handoffs(query) {
    return (await this.#ask(`handoffs?${new URLSearchParams(query)}`)).handoffs;
  }

  async stop() {
    await this.thawed();
    await this.#nginx?.stop();
    await Promise.all(this.#routers.filter(({ running }) => running).map((router) => this.#end(router, 'stop')));
  }

  async #ask(path) {
    return (await exchange(`${this.#routers[0].adminOrigin}/api/v1/${path}`, { headers: bearer(this.#stage.adminToken) })).json;
  }

  async #pick(choice) {
    const router = this.#routers[Math.floor(choice * this.#routers.length)];
    await this.#thaws.get(router);
    return router;
  }

  async #launch(router) {
    await router.start().catch((error) => {
      throw new Error([error.message, ...router.lines].join('\n'));
    });
    router.adminOrigin = `http://${router.adminAddress}`;
  }

  async #end(router, how) {
    try {
      await router[how]();
    } finally {
      const loud = router.lines.splice(0).filter((line) => !line.includes('"level":"info"'));
      router.log.length = 0;
      this.complaints = [...this.complaints, ...loud].slice(-LOG_LINES_KEPT);
    }
  }
}
