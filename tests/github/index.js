// A stand-in for GitHub, on loopback.
//
//   const github = await GitHub.start();
//   const plane = github.addRepository('acme/plane');
//   github.webhooks.add({ url, secret });
//   github.faults.inject('drop-after', { when: ({ kind }) => kind === 'mutation' });
//   const thread = github.as('octocat').createDiscussion(plane, { title: 'Hello', body: 'World' });
//
// See actor.js and contributor.js for what accounts can do, world.js for the records,
// webhooks.js and faults.js for mishaps.
import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import { serve } from './api.js';
import { Auth, CODE_PERMISSIONS } from './auth.js';
import { Contributor } from './contributor.js';
import { Faults } from './faults.js';
import { EVENT_PERMISSIONS } from './kinds.js';
import { Webhooks } from './webhooks.js';
import { World } from './world.js';

export { labelNames } from './world.js';

export class GitHub {
  /**
   * Every API request, oldest first: {time, kind, method, path, headers, body, operation, mutations,
   * fault, status, errors}. `kind` is "query", "mutation", or a name from the routes in rest.js.
   */
  requests = [];
  /** What no right client would have sent: invalid GraphQL, unknown paths, fields that are not modelled. */
  mistakes = [];
  faults = new Faults();
  /** Where its redirects lead, if not to itself. */
  redirectsTo;
  #server = createServer({ keepAliveTimeout: 60_000 }, (incoming, outgoing) => this.#serve(incoming, outgoing));
  #stopping = new AbortController();
  #unanswered = 0;

  /**
   * Options: `port`, `enterprise`, `slug`, `clientId`, `firstId` to start from large ids, and `collidingIds` to start
   * issue comments, reviews and review comments there too, rather than past 32 bits.
   */
  static async start(options = {}) {
    const github = new GitHub(options);
    await once(github.#server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
    github.origin = `http://127.0.0.1:${github.#server.address().port}`;
    return github;
  }

  constructor(options) {
    this.enterprise = options.enterprise ?? false;
    this.world = new World(options);
    this.auth = new Auth(this.world, options);
    this.webhooks = new Webhooks(this.world, this.auth.app);
    setMaxListeners(0, this.#stopping.signal);
  }

  /** What a client is given as its API URL. */
  get url() {
    return this.enterprise ? `${this.origin}/api/v3` : this.origin;
  }

  /** The App's private key, as GitHub hands it out. */
  get privateKey() {
    return this.auth.app.privateKey.export({ type: 'pkcs1', format: 'pem' });
  }

  /** No request and no webhook is under way. */
  get idle() {
    return this.#unanswered === 0 && this.webhooks.idle;
  }

  addRepository(fullName, options) {
    return this.world.addRepository(fullName, options);
  }

  /** Gives the App every event and its permission, in all installations, those made later included. */
  widen() {
    const { world, auth: { app } } = this;
    app.events = Object.keys(EVENT_PERMISSIONS);
    for (const holder of [world, app, ...world.installations]) {
      if (holder.permissions) Object.assign(holder.permissions, { discussions: 'write', issues: 'write' }, CODE_PERMISSIONS);
      if (holder.events) holder.events = [...app.events];
    }
  }

  as(login) {
    return new Contributor(this.world, login);
  }

  requestsOf(...kinds) {
    return this.requests.filter(({ kind }) => kinds.includes(kind));
  }

  async stop() {
    this.#stopping.abort();
    this.#server.close();
    this.#server.closeAllConnections();
    await once(this.#server, 'close');
  }

  #serve(incoming, outgoing) {
    this.#unanswered++;
    outgoing.on('close', () => this.#unanswered--);
    serve(this, incoming, outgoing, this.#stopping.signal).catch((error) => {
      this.mistakes.push(error.stack);
      outgoing.destroy();
    });
  }
}
