// GitHub and an agent in one. It applies a contender's mutations, and gives the webhooks that GitHub would send for them.
// It checks no token and executes no GraphQL, since the stand-in of the tests would be slower than the contenders.
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { urlOfComment } from '../github/world.js';
import { serialOf } from './forum.js';

const MUTATION = /(\w+): *(\w+)\(input: *\$(\w+)\)/g;

const MUTATIONS = {
  addLabelsToLabelable({ app, world }, discussion, { labelIds }) {
    app.label(discussion, ...labelIds.map((id) => world.nodes.get(id).name));
    return { labelable: { labels: { nodes: discussion.labels.map(({ nodeId, name }) => ({ id: nodeId, name })) } } };
  },
  removeLabelsFromLabelable({ app, world }, discussion, { labelIds }) {
    app.unlabel(discussion, ...labelIds.map((id) => world.nodes.get(id).name));
  },
  updateDiscussion({ app, world }, discussion, { categoryId }) {
    app.move(discussion, world.nodes.get(categoryId).name);
  },
  addDiscussionComment({ app, world }, discussion, { body }) {
    const comment = app.comment(discussion, body);
    // Nothing looks it up, and it would keep its discussion's text in memory.
    world.nodes.delete(comment.nodeId);
    const answer = { id: comment.nodeId, databaseId: comment.id, url: urlOfComment(comment) };
    // The router asks for it under an alias.
    return { comment: answer, post: answer };
  },
};

/** The one answer to every query. */
function catalogOf({ app, repository }) {
  const nodes = (records) => records.map(({ nodeId, name, slug }) => ({ id: nodeId, name, slug }));
  return {
    viewer: { login: app.account.login },
    node: { comments: { nodes: [], pageInfo: { hasPreviousPage: false } } },
    repository: {
      id: repository.nodeId,
      databaseId: repository.id,
      discussionCategories: { nodes: nodes(repository.categories) },
      labels: { nodes: nodes(repository.labels), pageInfo: { hasNextPage: false } },
    },
  };
}

/**
 * Counts `replies`, `pushes`, and all `requests` to GitHub. Emits "push" with a discussion's serial number, and, once a
 * mutation is answered, "change" with the discussion and its webhooks.
 */
export class Sink extends EventEmitter {
  replies = 0;
  pushes = 0;
  requests = 0;
  /** How long GitHub takes, in milliseconds. */
  slowness = 0;
  /** The discussions that have been written to, by serial number. Delete one that is finished. */
  discussions = new Map();
  #forum;
  #server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk)).on('end', async () => {
      const [status, body, changes = []] = await this.#answer(request.url, Buffer.concat(chunks));
      response.writeHead(status, { 'content-type': 'application/json' }).end(body && JSON.stringify(body));
      for (const [discussion, webhooks] of changes) this.emit('change', discussion, webhooks);
    });
  });

  static async start(forum) {
    const sink = new Sink();
    sink.#forum = forum;
    await once(sink.#server.listen(0, '127.0.0.1', 4096), 'listening');
    sink.url = `http://127.0.0.1:${sink.#server.address().port}`;
    return sink;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #answer(path, bytes) {
    if (path === '/push') {
      this.pushes++;
      this.emit('push', Number(/\/discussions\/(\d+)/.exec(bytes.toString('latin1'))[1]));
      return [204];
    }
    this.requests++;
    if (this.slowness) await delay(this.slowness);
    if (path.endsWith('/access_tokens')) {
      return [201, { token: 'ghs_bench', expires_at: new Date(Date.now() + 3_600_000).toISOString(), permissions: {} }];
    }
    if (path !== '/graphql') return [200, path === '/app' ? { slug: 'rj-router' } : []];
    const { query, variables } = JSON.parse(bytes);
    return query.startsWith('mutation') ? this.#mutate(query, variables) : [200, { data: catalogOf(this.#forum) }];
  }

  #mutate(query, variables) {
    const data = {};
    const changes = new Map();
    for (const [, alias, name, variable] of query.matchAll(MUTATION)) {
      if (!MUTATIONS[name]) throw new Error(`The benchmark's GitHub has no ${name}`);
      const input = variables[variable];
      const discussion = this.#discussion(serialOf(input.discussionId ?? input.labelableId));
      const webhooks = this.#forum.webhooksOf(() => (data[alias] = MUTATIONS[name](this.#forum, discussion, input) ?? { clientMutationId: null }));
      changes.set(discussion, [...changes.get(discussion) ?? [], ...webhooks]);
      if (name === 'addDiscussionComment') this.replies++;
    }
    return [200, { data }, changes];
  }

  #discussion(serial) {
    if (!this.discussions.has(serial)) this.discussions.set(serial, this.#forum.discussion(serial));
    return this.discussions.get(serial);
  }
}
