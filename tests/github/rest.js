// The REST endpoints that an App needs. A handler returns {status, headers, body} or throws HttpError.
import { denial, may, maySee } from './auth.js';
import { HttpError } from './errors.js';
import { timestamp } from './json.js';
import { convertManifest } from './manifest.js';
import { accountPayload } from './payloads.js';
import { sameName } from './world.js';

function found(record) {
  if (!record) throw new HttpError(404, 'Not Found');
  return record;
}

function installationPayload({ auth: { app } }, { id, owner, permissions, events = app.events, suspended, updatedAt }) {
  return {
    id, account: accountPayload(owner), app_id: app.id, app_slug: app.slug, target_type: owner.type,
    repository_selection: 'all', permissions, events, suspended_at: suspended ? timestamp(updatedAt) : null,
  };
}

function getApp({ auth: { app }, world: { installations } }) {
  const { id, slug, clientId, events, permissions = installations[0]?.permissions ?? {} } = app;
  return { body: { id, slug, name: slug, client_id: clientId, permissions, events, installations_count: installations.length } };
}

/** The reply with the page of `records` that the URL asks for; `present` makes its body. */
function pageOf(records, url, present) {
  const size = Math.min(Number(url.searchParams.get('per_page')) || 30, 100);
  const page = Number(url.searchParams.get('page')) || 1;
  const next = new URL(url);
  next.searchParams.set('page', page + 1);
  const headers = records.length > page * size ? { link: `<${next}>; rel="next"` } : {};
  return { headers, body: present(records.slice((page - 1) * size, page * size)) };
}

function listInstallations(github, { url }) {
  return pageOf(github.world.installations, url, (page) => page.map((each) => installationPayload(github, each)));
}

const repositorySummary = (caller) => ({ id, nodeId, fullName, hasDiscussions, hasIssues, isPrivate, archived = false }) => ({
  id, node_id: nodeId, full_name: fullName, private: isPrivate, has_discussions: hasDiscussions, has_issues: hasIssues, archived,
  permissions: { push: may(caller, 'contents', 'write') },
});

function getRepository({ auth, world }, { headers }, fullName) {
  const caller = auth.requireCaller(headers);
  const repository = found(world.repository(fullName));
  found(maySee(caller, repository));
  return { body: repositorySummary(caller)(repository) };
}

function listRepositories({ auth, world }, { headers, url }, whose) {
  const caller = auth.requireCaller(headers);
  if (Boolean(caller.installation) === (whose === 'user/repos')) throw new HttpError(403, denial(caller));
  const visible = world.repositories.filter((each) => maySee(caller, each));
  return pageOf(visible, url, (page) => {
    const repositories = page.map(repositorySummary(caller));
    return caller.installation ? { total_count: visible.length, repositories } : repositories;
  });
}

/** A caller with `scopes` has a classic token. */
function getUser({ auth }, { headers }) {
  const caller = auth.requireCaller(headers);
  if (caller.installation) throw new HttpError(403, denial(caller));
  return { headers: caller.scopes && { 'x-oauth-scopes': caller.scopes.join(', ') }, body: accountPayload(caller.account) };
}

function getHookConfig({ webhooks }) {
  const { url, secret, form, insecure } = found(webhooks.appHook);
  return { body: { url, content_type: form ? 'form' : 'json', insecure_ssl: insecure ? '1' : '0', ...(secret && { secret: '********' }) } };
}

function getInstallation(github, _, fullName) {
  return { body: installationPayload(github, found(github.world.repository(fullName)?.installation)) };
}

function createToken({ auth, world }, { body }, id) {
  const installation = found(world.installations.find((each) => `${each.id}` === id));
  const { token, expiresAt } = auth.mint(installation, body?.permissions);
  const permissions = body?.permissions ?? installation.permissions;
  return { status: 201, body: { token, expires_at: timestamp(expiresAt), permissions, repository_selection: 'all' } };
}

const succeeded = ({ status }) => status >= 200 && status < 400;
const isOfApp = (attempt) => attempt?.delivery.hook.style === 'app';

function attemptById({ webhooks }, id) {
  const attempt = webhooks.attempts[webhooks.placeOf(id)];
  return found(isOfApp(attempt) && attempt);
}

/** Up to `count` attempts that are `wanted`, newest first, from the id `cursor` back. */
function attemptsFrom({ webhooks }, cursor, count, wanted) {
  const chosen = [];
  const start = Math.min(webhooks.attempts.length - 1, cursor ? webhooks.placeOf(cursor) : Infinity);
  for (let place = start; place >= 0 && chosen.length < count; place--) {
    const attempt = webhooks.attempts[place];
    if (isOfApp(attempt) && wanted(attempt)) chosen.push(attempt);
  }
  return chosen;
}

function attemptPayload(attempt) {
  const { id, delivery: { guid, event, action, payload }, time, redelivery, status } = attempt;
  const failure = status === 0 ? 'failed to connect to host' : `Invalid HTTP Response: ${status}`;
  return {
    id, guid, delivered_at: timestamp(time), redelivery, duration: 0.02,
    status: succeeded(attempt) ? 'OK' : failure, status_code: status, event, action,
    installation_id: payload.installation?.id ?? null, repository_id: payload.repository?.id ?? null, throttled_at: null,
  };
}

// An attempt that got no answer is in neither filter, the worse reading of what GitHub documents.
const STATUS_FILTERS = { success: succeeded, failure: ({ status }) => status >= 400 };

function listDeliveries(github, { url }) {
  const query = url.searchParams;
  const size = Math.min(Number(query.get('per_page')) || 30, 100);
  const [, cursor] = /^v1_(\d+)$/.exec(query.get('cursor')) ?? [];
  if (query.has('cursor') && !cursor) throw new HttpError(400, 'Invalid cursor');
  const attempts = attemptsFrom(github, cursor, size + 1, STATUS_FILTERS[query.get('status')] ?? Boolean);
  const next = new URL(url);
  next.searchParams.set('cursor', `v1_${attempts[size]?.id}`);
  const headers = attempts.length > size ? { link: `<${next}>; rel="next"` } : {};
  return { headers, body: attempts.slice(0, size).map(attemptPayload) };
}

function getDelivery(github, _, id) {
  const attempt = attemptById(github, id);
  const { delivery, headers = { 'X-GitHub-Event': delivery.event, 'X-GitHub-Delivery': delivery.guid } } = attempt;
  const request = { headers, payload: attempt.withoutPayload ? null : delivery.payload };
  const response = { headers: {}, payload: attempt.status === 0 ? null : attempt.answer };
  return { body: { ...attemptPayload(attempt), url: delivery.hook.url, request, response } };
}

function redeliver(github, _, id) {
  github.webhooks.send(attemptById(github, id).delivery, { redelivery: true });
  return { status: 202, body: {} };
}

function dispatch({ auth, world }, { headers, body }, fullName) {
  const caller = auth.requireCaller(headers);
  const repository = found(world.repository(fullName));
  found(maySee(caller, repository));
  if (!may(caller, 'contents', 'write')) throw new HttpError(403, denial(caller));
  const { event_type: type, client_payload: payload = {} } = body ?? {};
  if (typeof type !== 'string' || type === '' || type.length > 100) throw new HttpError(422, 'event_type must have 1 to 100 characters');
  if (Object.keys(payload).length > 10) throw new HttpError(422, 'No more than 10 properties are allowed');
  if (Buffer.byteLength(JSON.stringify(payload)) > 65535) throw new HttpError(422, 'client_payload is too large');
  repository.dispatches.push({ type, payload });
  return { status: 204 };
}

function listFiles({ auth, world }, { headers, url }, fullName, number) {
  const caller = auth.requireCaller(headers);
  const repository = found(world.repository(fullName));
  found(maySee(caller, repository));
  if (!may(caller, 'pull_requests', 'read')) throw new HttpError(403, denial(caller));
  const { files } = found(repository.pullRequests.find((each) => `${each.number}` === number));
  return pageOf(files, url, (page) => page.map((file) => file.split(' => ')).map(([first, second]) => (
    second ? { filename: second, previous_filename: first, status: 'renamed' } : { filename: first, status: 'modified' }
  )));
}

const asApp = (handler) => (github, request, ...parameters) => {
  github.auth.requireApp(request.headers);
  return handler(github, request, ...parameters);
};

const ROUTES = [
  ['app', /^GET \/app$/, asApp(getApp)],
  ['installations', /^GET \/app\/installations$/, asApp(listInstallations)],
  ['installation', /^GET \/repos\/([^/]+\/[^/]+)\/installation$/, asApp(getInstallation)],
  ['token', /^POST \/app\/installations\/(\d+)\/access_tokens$/, asApp(createToken)],
  ['rate-limit', /^GET \/rate_limit$/, () => ({ body: { resources: {} } })],
  ['user', /^GET \/user$/, getUser],
  ['repository', /^GET \/repos\/([^/]+\/[^/]+)$/, getRepository],
  ['repositories', /^GET \/(installation\/repositories|user\/repos)$/, listRepositories],
  ['files', /^GET \/repos\/([^/]+\/[^/]+)\/pulls\/(\d+)\/files$/, listFiles],
  ['hook', /^GET \/app\/hook\/config$/, asApp(getHookConfig)],
  ['deliveries', /^GET \/app\/hook\/deliveries$/, asApp(listDeliveries)],
  ['delivery', /^GET \/app\/hook\/deliveries\/(\d+)$/, asApp(getDelivery)],
  ['redelivery', /^POST \/app\/hook\/deliveries\/(\d+)\/attempts$/, asApp(redeliver)],
  ['conversion', /^POST \/app-manifests\/([^/]+)\/conversions$/, convertManifest],
  ['dispatch', /^POST \/repos\/([^/]+\/[^/]+)\/dispatches$/, dispatch],
];

/** Under a name that it no longer has, a repository answers with a redirect to its id. */
const redirecting = (handler) => (github, request, ...parameters) => {
  const [, name, rest] = /\/repos\/([^/]+\/[^/]+)(.*)/.exec(request.path) ?? [];
  const [, id] = /^id\/(\d+)$/.exec(parameters[0]) ?? [];
  if (id) return handler(github, request, found(github.world.repositories.find((each) => `${each.id}` === id)).fullName);
  const repository = name && github.world.repository(name);
  if (!repository || sameName(repository.fullName, name)) return handler(github, request, ...parameters);
  const location = `${github.redirectsTo ?? github.url}/repositories/${repository.id}${rest}`;
  return { status: request.method === 'GET' ? 301 : 307, headers: { location }, body: { message: 'Moved Permanently', url: location } };
};

/** The {kind, handle(github, request)} of a path under the API's root, if there is one. */
export function route(method, path) {
  for (const [kind, pattern, handler] of ROUTES) {
    const match = pattern.exec(`${method} ${path.replace(/^\/repositories\//, '/repos/id/')}`);
    if (match) return { kind, handle: (github, request) => redirecting(handler)(github, request, ...match.slice(1)) };
  }
  return null;
}
