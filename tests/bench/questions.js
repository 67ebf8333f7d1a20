// What wide.js times: routes, commands, tools and each page's calls, on a store of large-store.js.
// A question is {ask, prepare}. Each fails unless it gets the status that it expects.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { exchange } from '../github/http.js';
import { PLANE, tokenOf } from '../support/mcp.js';
import { finding } from '../support/posts.js';
import { runProgram } from '../support/program.js';
import { BACKLOG_PATIENCE } from './turn.js';

const [BUSY, IDLE] = ['hexstrike-ai', 'ironclaw'];
const NUMBER = 1_000_050;
const THREAD = `acme/plane#${NUMBER}`;
const EVENT = 1500;
const EFFECT = 2;
const RULE_TEST = fileURLToPath(new URL('../../conf/agents.test', import.meta.url));

const LISTS = {
  handoffs: ['', 'limit=200', 'cursor=20', 'state=open', 'state=unfinished', 'state=open&cursor=20', 'state=escalated', `agent=${BUSY}`,
    `agent=${IDLE}`, 'overdue=true', 'sender=nobody', 'repository=acme/none', 'state=open&repository=acme/none', `thread=${THREAD}`],
  events: ['', 'limit=200', 'cursor=1100', 'outcome=routed', 'outcome=routed&cursor=1100', 'outcome=parked', 'outcome=undecided',
    'total=true', 'total=true&echoes=false', 'total=true&search=nowhere', 'outcome=routed&sender=nobody', 'search=nowhere', 'search=zq', 'repository=acme/none', `thread=${THREAD}`],
  outbox: ['', 'state=all&limit=200', 'state=all&cursor=60', 'state=parked', 'state=dropped', 'state=all&lane=none', `state=all&thread=${THREAD}`],
};

const PAGES = {
  overview: ['status', 'overview'],
  board: ['chains'],
  agents: ['agents?period=7d'],
  handoffs: ['handoffs?total=true'],
  events: ['events?total=true&echoes=false'],
  outbox: ['outbox?total=true'],
  rules: ['rules'],
  event: [`events/${EVENT}`, `events/${EVENT}/explain`],
  conversation: [`threads/acme/plane/${NUMBER}?limit=1`, `threads/acme/plane/${NUMBER}`, `handoffs?thread=${THREAD}`],
  playground: ['rules', 'events?limit=200'],
};

async function request(stage, path, { body, token = stage.adminToken, status = 200 } = {}) {
  const response = await exchange(stage.router.adminOrigin + path.replace('#', '%23'), {
    method: body ? 'POST' : 'GET', body: JSON.stringify(body), headers: { authorization: `Bearer ${token}` },
  });
  assert.equal(response.status, status, response.text);
  return response;
}

const api = (stage, path, options) => request(stage, `/api/v1/${path}`, options);
const openHandoff = async (stage) => (await api(stage, `handoffs?state=open&agent=${BUSY}&limit=1`)).json.handoffs[0].id;
const each = (items, make) => Object.fromEntries(items.map(make));

function routes(stage) {
  const lists = Object.entries(LISTS).flatMap(([list, queries]) => queries.map((query) => (query ? `${list}?${query}` : list)));
  const reads = ['status', 'overview', 'rules', `threads/acme/plane/${NUMBER}`, `events/${EVENT}`, `events/${EVENT}/explain`, `outbox/${EFFECT}`];
  const onHandoff = (order, body) => ({ prepare: () => openHandoff(stage), ask: (id) => api(stage, `handoffs/${id}${order}`, { body }) });
  const post = (path, body, status) => ({ ask: () => api(stage, path, { body, status }) });
  return {
    ...each(['/', '/assets/app.js', '/metrics'], (path) => [`GET ${path}`, { ask: () => request(stage, path) }]),
    ...each([...reads, ...lists], (path) => [`GET ${path}`, { ask: () => api(stage, path) }]),
    ...each(Object.entries(PAGES), ([page, paths]) => [`page ${page}`, { ask: () => Promise.all(paths.map((path) => api(stage, path))) }]),
    'GET handoffs/ID': onHandoff(''),
    'GET chains/ID': { prepare: () => openHandoff(stage), ask: (id) => api(stage, `chains/${id}`) },
    'GET backfill/acme/plane': { ask: () => api(stage, 'backfill/acme/plane?since=2020-01-01T00:00:00Z') },
    'POST handoffs/ID/offer': onHandoff('/offer', {}),
    'POST handoffs/ID/reassign': onHandoff('/reassign', { agent: 'picoclaw' }),
    'POST handoffs/ID/resolve': onHandoff('/resolve', {}),
    'POST handoffs/ID/cancel': onHandoff('/cancel', {}),
    'POST backfill/acme/plane': post('backfill/acme/plane', { threads: [1] }),
    'POST explain, an event': post('explain', { event: EVENT }),
    'POST explain, a post': post('explain', { post: finding().body }),
    ...each(['retry', 'drop'].flatMap((order) => [
      [`outbox/${order}`, 200], [`outbox/${EFFECT}/${order}`, 409], [`events/${EVENT}/${order}`, 409],
    ]), ([path, status]) => [`POST ${path}, nothing parked`, post(path, {}, status)]),
  };
}

function commands(stage) {
  const personalToken = stage.github.auth.personalToken('owner');
  const run = async (args, { token = stage.adminToken, statuses = [0] } = {}) => {
    const { status, stderr } = await runProgram(args, { env: { RJ_ROUTER_TOKEN: token, GH_TOKEN: personalToken }, timeout: BACKLOG_PATIENCE });
    assert.ok(statuses.includes(status), `status ${status}: ${stderr}`);
  };
  const remote = (line, options) => [`rj-router ${line}`, { ask: () => run([...line.split(' '), '--url', stage.router.adminOrigin], options) }];
  const local = (line, ...operands) => [`rj-router ${line}`, { ask: () => run([...line.split(' '), '-c', stage.configFile, ...operands]) }];
  const post = stage.write('post.md', finding().body);
  const copy = join(stage.folder, 'backup.db');
  return Object.fromEntries([
    ...['status', 'agents', 'handoffs', `handoffs --agent ${BUSY} --limit 1000`, 'handoffs --sender nobody', 'handoffs --repository acme/none',
      `thread ${THREAD}`, 'events', 'events --search nowhere', 'events --sender nobody', `events show ${EVENT}`, `explain ${EVENT}`,
      'outbox', 'outbox --state dropped', `outbox show ${EFFECT}`].map((line) => remote(line)),
    remote('tool', { token: tokenOf(BUSY) }),
    remote('inbox', { token: tokenOf(IDLE), statuses: [0, 1] }),
    remote('backfill acme/plane --since 7d'),
    local('check'),
    local('labels', 'acme/plane'),
    // It finds fault with a hook on loopback.
    ['rj-router doctor', { ask: () => run(['doctor', '-c', stage.configFile], { statuses: [0, 1] }) }],
    ['rj-router recall', { ask: () => run(['recall', '--api-url', stage.github.url, '--repository', 'acme/plane', '--category', 'Q&A']) }],
    local('explain', post),
    ['rj-router send', { ask: () => run(['send', '-c', stage.configFile, '--url', stage.hook.url, post]) }],
    ['rj-router test', { ask: () => run(['test', RULE_TEST]) }],
    ['rj-router help', { ask: () => run(['help']) }],
    ...(stage.database ? [] : [['rj-router backup', { ...local('backup', copy)[1], prepare: () => rmSync(copy, { force: true }) }]]),
  ]);
}

async function tools(stage) {
  const rpc = async (agent, method, params) => (
    (await request(stage, '/mcp', { token: tokenOf(agent), body: { jsonrpc: '2.0', id: 1, method, params } })).json.result
  );
  const call = async (name, args, agent = BUSY) => {
    const { isError, content: [{ text }] } = await rpc(agent, 'tools/call', { name, arguments: args });
    assert.ok(!isError, text);
    return JSON.parse(text);
  };
  // Unlike the store's copies, these discussions are known to the stand-in.
  const draft = () => ({ ...PLANE, category: 'Q&A', title: randomUUID(), body: randomUUID() });
  const created = async () => ({ ...PLANE, number: (await call('github_discussion_create', draft())).discussion.number });
  const written = async () => ({ ...await created(), body: randomUUID() });
  const handedOver = async () => {
    const args = await written();
    await call('handoff_send', { ...args, body: randomUUID(), to: BUSY }, IDLE);
    return args;
  };
  const answered = async () => {
    const { body, ...thread } = await written();
    return { ...thread, comment_id: (await call('github_discussion_reply', { ...thread, body })).comment.id };
  };
  const inputs = {
    github_discussion_list: () => PLANE,
    github_discussion_categories: () => PLANE,
    github_discussion_recall: () => ({ ...PLANE, category: 'Q&A' }),
    github_discussion_search: () => ({ ...PLANE, query: 'nowhere' }),
    github_discussion_create: draft,
    github_discussion_get: created,
    github_discussion_reply: written,
    github_discussion_update: written,
    github_discussion_label: async () => ({ ...await created(), labels: `handoff:${BUSY}` }),
    github_discussion_mark_answer: answered,
    github_issue_create: () => ({ ...PLANE, title: randomUUID(), body: randomUUID() }),
    thread_get: created,
    handoff_list: () => ({ state: 'unfinished' }),
    handoff_progress: async () => ({ handoff_id: await openHandoff(stage), note: randomUUID() }),
    handoff_send: async () => ({ ...await written(), to: IDLE }),
    handoff_acknowledge: handedOver,
    handoff_respond: handedOver,
    handoff_escalate: handedOver,
    handoff_next: () => ({}),
  };
  assert.deepEqual((await rpc(BUSY, 'tools/list')).tools.map(({ name }) => name).sort(), Object.keys(inputs).sort());
  return each(Object.entries(inputs), ([name, prepare]) => [`tool ${name}`, { prepare, ask: (args) => call(name, args) }]);
}

function lifeCycle({ router }) {
  const reload = async () => {
    const since = router.lines.length;
    router.signal('SIGHUP');
    await router.waitFor(() => router.lines.slice(since).some((line) => /reloaded/.test(line)), 'a reload');
  };
  // The answer comes after whatever the router goes on to do first.
  const answering = () => exchange(`${router.webhookOrigin}/readyz`);
  return {
    'reload': { ask: () => reload().then(answering) },
    'start': { prepare: () => router.stop(), ask: () => router.start().then(answering) },
  };
}

/** By name. The stage's router is running. */
export async function questions(stage) {
  return { ...routes(stage), ...await tools(stage), ...commands(stage), ...lifeCycle(stage) };
}
