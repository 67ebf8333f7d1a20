// GitHub's API over HTTP: reads a request, records it, lets a fault strike, and writes the reply.
import { text } from 'node:stream/consumers';
import { HttpError } from './errors.js';
import { DROP, HANG } from './faults.js';
import { outline, run } from './graphql.js';
import { stringify } from './json.js';
import { route } from './rest.js';
import { View } from './view.js';

const API_VERSIONS = [undefined, '2022-11-28', '2026-03-10'];

/** An endpoint for a request that no right client sends. */
const mistaken = (status, message) => ({
  kind: 'mistake',
  handle(github, { method, path }) {
    github.mistakes.push(`${method} ${path}: ${message}`);
    throw new HttpError(status, message);
  },
});

async function answerGraphql(github, { headers, body }, viewOptions) {
  const view = new View(github.world, github.auth.requireCaller(headers), viewOptions);
  const { body: reply, mistakes } = await run(body, view);
  github.mistakes.push(...mistakes);
  return { body: reply };
}

function graphqlEndpoint(body) {
  if (typeof body?.query !== 'string') return mistaken(400, 'A query attribute must be specified and must be a string.');
  const { kind, operation, fields } = outline(body);
  return { kind, operation, mutations: kind === 'mutation' ? fields : [], handle: answerGraphql };
}

function endpoint({ enterprise }, { method, path, headers, body }) {
  const [restRoot, graphqlPath] = enterprise ? ['/api/v3', '/api/graphql'] : ['', '/graphql'];
  if (!headers['user-agent']) return mistaken(403, 'Please make sure your request has a User-Agent header');
  if (!API_VERSIONS.includes(headers['x-github-api-version'])) return mistaken(400, 'Unsupported API version');
  if (body === undefined) return mistaken(400, 'Problems parsing JSON');
  if (method === 'POST' && path === graphqlPath) return graphqlEndpoint(body);
  return (path.startsWith(restRoot) && route(method, path.slice(restRoot.length))) || mistaken(404, 'Not Found');
}

function parseBody(source) {
  try {
    return source === '' ? null : JSON.parse(source);
  } catch {
    return undefined;
  }
}

async function apply(github, handle, request, viewOptions) {
  try {
    return await handle(github, request, viewOptions);
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    return { status: error.status, body: { message: error.message, status: `${error.status}` } };
  }
}

function write(outgoing, { status = 200, headers, body }, now) {
  outgoing.writeHead(status, {
    'content-type': 'application/json; charset=utf-8',
    'date': new Date(now).toUTCString(),
    'x-ratelimit-limit': 5000,
    'x-ratelimit-remaining': 4999,
    'x-ratelimit-used': 1,
    'x-ratelimit-reset': Math.floor(now / 1000) + 3600,
    'x-ratelimit-resource': outgoing.req.url.endsWith('/graphql') ? 'graphql' : 'core',
    ...headers,
  });
  outgoing.end(typeof body === 'object' ? stringify(body) : body);
}

/** Serves one request. `signal` ends any delay when the stand-in stops. */
export async function serve(github, incoming, outgoing, signal) {
  const source = await text(incoming).catch(() => null);
  if (source === null) return;
  const url = new URL(incoming.url, github.origin);
  const { method, headers } = incoming;
  const request = { time: Date.now(), method, url, path: url.pathname, headers, body: parseBody(source), mutations: [] };
  const { handle, ...description } = endpoint(github, request);
  github.requests.push(Object.assign(request, description));

  const reply = await github.faults.answer({
    request, signal, now: github.world.now(), apply: (viewOptions) => apply(github, handle, request, viewOptions),
  });
  if (reply === DROP) incoming.socket.destroy();
  if (reply === DROP || reply === HANG) return;
  Object.assign(request, { status: reply.status ?? 200, errors: reply.body?.errors ?? [] });
  write(outgoing, reply, github.world.now());
}
