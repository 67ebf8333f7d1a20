// GitHub and an agent in one, with canned answers. The stand-in of the tests would be slower than the contenders.
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';

const LABELS = ['agent:ironclaw', 'handoff:hexstrike-ai', 'severity:high', 'state:open', 'state:acknowledged', 'state:resolved'];
const CATALOG = {
  viewer: { login: 'rj-router[bot]' },
  node: { comments: { nodes: [], pageInfo: { hasPreviousPage: false } } },
  repository: {
    id: 'R_1',
    discussionCategories: { nodes: [{ id: 'DIC_1', name: 'Security Advisories', slug: 'security-advisories' }] },
    labels: { nodes: LABELS.map((name, index) => ({ id: `LA_${index}`, name })), pageInfo: { hasNextPage: false } },
  },
};

/** Counts `replies` (mutations that label and comment), `pushes`, and all `requests` to GitHub. Emits "push". */
export class Sink extends EventEmitter {
  replies = 0;
  pushes = 0;
  requests = 0;
  /** How long GitHub takes, in milliseconds. */
  slowness = 0;
  #server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk)).on('end', async () => {
      const [status, body] = await this.#answer(request.url, chunks);
      response.writeHead(status, { 'content-type': 'application/json' }).end(body && JSON.stringify(body));
    });
  });

  static async start() {
    const sink = new Sink();
    await once(sink.#server.listen(0, '127.0.0.1', 4096), 'listening');
    sink.url = `http://127.0.0.1:${sink.#server.address().port}`;
    return sink;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #answer(path, chunks) {
    if (path === '/push') {
      this.pushes++;
      this.emit('push');
      return [204];
    }
    this.requests++;
    if (this.slowness) await delay(this.slowness);
    if (path.endsWith('/access_tokens')) {
      return [201, { token: 'ghs_bench', expires_at: new Date(Date.now() + 3_600_000).toISOString(), permissions: {} }];
    }
    if (path !== '/graphql') return [200, path === '/app' ? { slug: 'rj-router' } : []];
    const { query, variables } = JSON.parse(Buffer.concat(chunks));
    if (!query.startsWith('mutation')) return [200, { data: CATALOG }];
    if (query.includes('addDiscussionComment') && query.includes('addLabelsToLabelable')) this.replies++;
    const comment = { id: `DC_${this.replies}`, databaseId: this.replies, url: 'https://github.example/comment' };
    return [200, { data: Object.fromEntries(Object.keys(variables).map((alias) => [alias, { comment }])) }];
  }
}
