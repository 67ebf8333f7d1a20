import assert from 'node:assert/strict';
import { bearer, exchange } from '../github/http.js';
import { runHelper } from '../support/helper.js';
import { pinnedTo, PLANE, REVISIONS, tokenOf, toolScenario } from '../support/mcp.js';
import { block, finding, LEAKED_TOKEN } from '../support/posts.js';
import { runProgram } from '../support/program.js';
import { scenarios } from '../support/scenario.js';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { runOnTerminal } from '../support/terminal.js';

const rpc = (method, params) => JSON.stringify({ jsonrpc: '2.0', id: 7, method, params });
const post = ({ adminOrigin }, body, headers = bearer(tokenOf('ironclaw'))) => (
  exchange(`${adminOrigin}/mcp`, { method: 'POST', headers, body })
);
const publishing = { settings: { agents: DEFAULT_ROUTING.agents.map((agent) => ({ ...agent, may_publish: true })) } };
const titles = ({ discussions }) => discussions.map(({ title }) => title);

scenarios('MCP', () => {
  const clients = [
    ...REVISIONS.map((revision) => [`pinned to ${revision}`, pinnedTo(revision), revision]),
    ['left to choose', { versionNegotiation: { mode: 'auto' } }, REVISIONS[0]],
  ];
  for (const [name, options, revision] of clients) {
    toolScenario(`the official client, ${name}, lists, reads and writes`, async ({ connectWith, stranger, plane, settled }) => {
      const thread = stranger.createDiscussion(plane, { title: 'Café 🐛', body: 'text' });
      await settled();
      const { client, call, refusal } = await connectWith(options, 'ironclaw');
      assert.deepEqual([client.getNegotiatedProtocolVersion(), client.getServerVersion().name], [revision, 'rj-router']);
      assert.match(client.getInstructions(), /You are the agent "ironclaw"/);
      assert.ok((await client.listTools()).tools.some((tool) => tool.name === 'handoff_next'));
      assert.deepEqual(titles(await call('github_discussion_list', PLANE)), ['Café 🐛']);
      await call('github_discussion_reply', { ...PLANE, number: thread.number, body: 'Seen.' });
      await settled();
      assert.match(thread.comments.at(-1).body, /Seen\./);
      assert.match(await refusal('github_discussion_get', PLANE), /number is missing/);
      await assert.rejects(client.callTool({ name: 'résumé', arguments: {} }), { code: -32602, message: /unknown tool "résumé"/ });
    });
  }

  toolScenario('a request of the stateless revision is held to its headers and its _meta', async ({ router }) => {
    const [VERSION, CAPABILITIES] = ['protocolVersion', 'clientCapabilities'].map((key) => `io.modelcontextprotocol/${key}`);
    const ask = (method, { headers, meta } = {}) => {
      const all = { 'mcp-protocol-version': REVISIONS[0], 'mcp-method': method, 'mcp-name': 'handoff_next', ...headers };
      const body = rpc(method, { name: 'handoff_next', _meta: { [VERSION]: REVISIONS[0], [CAPABILITIES]: {}, ...meta } });
      return post(router, body, { ...bearer(tokenOf('ironclaw')), ...JSON.parse(JSON.stringify(all)) });
    };
    assert.deepEqual((await ask('server/discover')).json.result.supportedVersions, REVISIONS);
    for (const method of ['server/discover', 'tools/list']) {
      const { resultType, ttlMs, cacheScope } = (await ask(method)).json.result;
      assert.deepEqual([resultType, ttlMs, cacheScope], ['complete', 0, 'private']);
    }
    const encoded = (name) => ({ headers: { 'mcp-name': `=?base64?${btoa(name)}?=` } });
    assert.equal((await ask('tools/call', encoded('handoff_next'))).json.result.isError, false);
    const cases = [
      ['tools/call', { headers: { 'mcp-name': 'github_discussion_list' } }, 400, -32020],
      ['tools/call', { headers: { 'mcp-name': undefined } }, 400, -32020],
      ['tools/call', encoded('handoff_next\0'), 400, -32020],
      ['tools/call', { headers: { 'mcp-method': 'tools/list' } }, 400, -32020],
      ['tools/list', { headers: { 'mcp-protocol-version': undefined } }, 400, -32020],
      ['tools/list', { meta: { [VERSION]: REVISIONS[1] } }, 400, -32020],
      ['tools/list', { meta: { [VERSION]: undefined } }, 400, -32602],
      ['tools/list', { meta: { [CAPABILITIES]: undefined } }, 400, -32602],
      ['ping', {}, 404, -32601],
    ];
    for (const [method, change, ...expected] of cases) {
      const { status, json } = await ask(method, change);
      assert.deepEqual([status, json.error?.code], expected, JSON.stringify(change));
    }
    const { status, json } = await ask('tools/list', { headers: { 'mcp-protocol-version': '2099-01-01' }, meta: { [VERSION]: '2099-01-01' } });
    assert.deepEqual([status, json.error.code, json.error.data], [400, -32022, { supported: REVISIONS, requested: '2099-01-01' }]);
  });

  toolScenario('a bare POST is answered, and so is each mistake', async ({ router }) => {
    const called = await post(router, rpc('tools/call', { name: 'github_discussion_list', arguments: { ...PLANE, first: '3' } }));
    assert.equal(called.json.id, 7);
    assert.deepEqual(JSON.parse(called.json.result.content[0].text).discussions, []);
    for (const [wanted, given] of [['2025-03-26', '2025-03-26'], ['1999-01-01', '2025-11-25'], ['2026-07-28', '2025-11-25']]) {
      assert.equal((await post(router, rpc('initialize', { protocolVersion: wanted }))).json.result.protocolVersion, given);
    }
    assert.equal((await post(router, '{"jsonrpc": "2.0", "method": "notifications/initialized"}')).status, 202);
    const mistakes = [
      ['{', -32700], ['[]', -32600], ['{"jsonrpc": "2.0", "method": "tools/call"}', -32600],
      [rpc('resources/list'), -32601], [rpc('tools/call'), -32602], [rpc('tools/call', { name: 'nothing' }), -32602],
    ];
    for (const [body, code] of mistakes) assert.equal((await post(router, body)).json.error.code, code, body);
    assert.equal((await exchange(`${router.adminOrigin}/mcp`)).status, 405);
  });

  toolScenario('only an agent gets in, and only to the tools', async ({ router, adminToken }) => {
    const own = bearer(tokenOf('ironclaw'));
    const cases = [
      [{}, 401], [bearer('wrong'), 401], [bearer(adminToken), 401], [{ ...own, origin: 'null' }, 403],
      [{ ...own, origin: 'http://other.example', host: 'other.example' }, 403],
      [{ ...own, origin: 'http://127.0.0.1.example' }, 403], [{ ...own, origin: 'http://localhost:6274' }, 200],
    ];
    for (const [headers, status] of cases) assert.equal((await post(router, rpc('ping'), headers)).status, status, headers.origin);
    assert.equal((await exchange(`${router.adminOrigin}/api/v1/status`, { headers: own })).status, 401);
  });

  toolScenario('arguments are held to the schema, and calls are logged', async ({ connect, router }) => {
    const { client, refusal } = await connect('picoclaw');
    const get = (await client.listTools()).tools.find(({ name }) => name === 'github_discussion_get');
    assert.deepEqual(get.inputSchema.required, ['owner', 'repo', 'number']);
    assert.equal(get.annotations.readOnlyHint, true);
    const cases = [
      [{ numbr: 1 }, /"numbr"; did you mean "number"/], [{}, /number is missing/], [{ number: 1.5 }, /whole number/],
      [{ number: 0 }, /from 1/], [{ number: 1, repo: 5 }, /repo must be a string/],
      [{ number: 1, owner: 'other' }, /not among/], [{ number: 1, repo: 'plane org:other' }, /one name/],
      [{ number: 404 }, /cannot be read.*404/],
    ];
    for (const [args, cause] of cases) assert.match(await refusal(get.name, { ...PLANE, ...args }), cause);
    const { agent, tool, outcome } = await router.waitFor(() => router.logged({ event: 'tool_called', number: '404' })[0]);
    assert.deepEqual([agent, tool, outcome], ['picoclaw', get.name, 'failed']);
  });

  toolScenario('curl alone lists the tools and calls one', async ({ router, stranger, plane }) => {
    stranger.createDiscussion(plane, { title: 'needle', body: 'text' });
    const curl = async (body) => JSON.parse((await runHelper('curl', [
      '-qsS', `${router.adminOrigin}/mcp`, '-H', `Authorization: Bearer ${tokenOf('ironclaw')}`, '-d', body,
    ])).stdout).result;
    assert.ok((await curl(rpc('tools/list'))).tools.some(({ name }) => name === 'github_discussion_list'));
    const { content } = await curl(rpc('tools/call', { name: 'github_discussion_list', arguments: PLANE }));
    assert.deepEqual(titles(JSON.parse(content[0].text)), ['needle']);
  });

  toolScenario('each tool gives all four hints', publishing, async ({ connect }) => {
    const adds = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true };
    const reads = { ...adds, readOnlyHint: true, idempotentHint: true };
    const replaces = { ...adds, destructiveHint: true, idempotentHint: true };
    const { tools } = await (await connect('ironclaw')).client.listTools();
    assert.deepEqual(Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations])), {
      github_discussion_categories: reads,
      github_discussion_get: reads,
      github_discussion_list: reads,
      github_discussion_recall: reads,
      github_discussion_search: reads,
      thread_get: reads,
      github_discussion_create: adds,
      github_discussion_label: adds,
      github_discussion_reply: adds,
      handoff_acknowledge: adds,
      handoff_escalate: adds,
      handoff_list: { ...reads, openWorldHint: false },
      handoff_next: { ...adds, openWorldHint: false },
      handoff_progress: { ...adds, openWorldHint: false },
      handoff_respond: adds,
      handoff_send: adds,
      github_discussion_mark_answer: replaces,
      github_discussion_update: replaces,
    });
  });
});

scenarios('Reading tools', () => {
  toolScenario('lists come in pages', async ({ connect, stranger, plane, settled }) => {
    const { call, refusal } = await connect('ironclaw');
    for (const title of ['one', 'two', 'three']) stranger.createDiscussion(plane, { title, body: 'text' });
    stranger.createDiscussion(plane, { title: LEAKED_TOKEN, body: 'text', category: 'Security Advisories' });
    await settled();
    const { id, slug, name } = (await call('github_discussion_categories', PLANE)).categories.find((each) => each.name === 'General');
    for (const category of [id, slug, name]) {
      const page = await call('github_discussion_list', { ...PLANE, category, first: 2 });
      const rest = await call('github_discussion_list', { ...PLANE, category, after: page.pageInfo.endCursor });
      assert.deepEqual([titles(page), titles(rest), rest.discussions[0].labels], [['three', 'two'], ['one'], []]);
    }
    assert.match(titles(await call('github_discussion_list', PLANE))[0], /redacted/i);
    assert.match(await refusal('github_discussion_list', { ...PLANE, category: 'Genral' }), /did you mean "General"/);
  });

  toolScenario('a long thread comes whole and in order', async ({ connect, github, stranger, plane }) => {
    github.webhooks.hold();
    const thread = stranger.createDiscussion(plane, { title: 'Long', body: LEAKED_TOKEN });
    const bodies = Array.from({ length: 120 }, (_, index) => `post ${index}`);
    const [replyTo] = bodies.map((body) => stranger.comment(thread, body));
    for (const body of bodies) stranger.comment(thread, body, { replyTo });
    const { discussion } = await (await connect('ironclaw')).call('github_discussion_get', { ...PLANE, number: thread.number });
    assert.deepEqual(discussion.comments.map(({ body }) => body), bodies);
    assert.deepEqual(discussion.comments[0].replies.map(({ body }) => body), bodies);
    assert.deepEqual([discussion.comments[1].replies, discussion.labels, discussion.block], [[], [], null]);
    assert.match(discussion.body, /redacted/i);
  });

  toolScenario('a thread comes in pages from either end, and a late reply is among the newest', async ({ connect, github, stranger, plane }) => {
    github.webhooks.hold();
    const thread = stranger.createDiscussion(plane, { title: 'Long', body: 'Opening.' });
    const comments = Array.from({ length: 110 }, (_, index) => stranger.comment(thread, `post ${index}`));
    stranger.comment(thread, 'late', { replyTo: comments[0] });
    stranger.comment(thread, 'later', { replyTo: comments[109] });
    const { call, refusal } = await connect('ironclaw');
    const where = { ...PLANE, number: thread.number };
    const get = async (paging) => {
      const { discussion, pageInfo } = await call('github_discussion_get', { ...where, ...paging });
      return { ...discussion, ...pageInfo, bodies: discussion.comments.flatMap((each) => [each, ...each.replies]).map(({ body }) => body) };
    };
    const newest = await get({ last: 3 });
    assert.deepEqual(newest.comments.map(({ body, replyTo, replies }) => [body, replyTo, replies.length]), [
      ['post 109', undefined, 1], ['late', comments[0].nodeId, 0],
    ]);
    assert.deepEqual([newest.body, newest.totalCount, newest.hasPreviousPage, newest.hasNextPage], ['Opening.', 112, true, false]);

    const all = (await get({})).bodies.sort();
    assert.equal(all.length, 112);
    for (const [size, from, cursor, more] of [['first', 'after', 'endCursor', 'hasNextPage'], ['last', 'before', 'startCursor', 'hasPreviousPage']]) {
      const pages = [await get({ [size]: 50 })];
      while (pages.at(-1)[more] && pages.length < 5) pages.push(await get({ [size]: 50, [from]: pages.at(-1)[cursor] }));
      assert.deepEqual(pages.map(({ bodies }) => bodies.length), [50, 50, 12]);
      assert.deepEqual(pages.flatMap(({ bodies }) => bodies).sort(), all);
    }

    const { endCursor } = await get({ first: 2 });
    stranger.deleteComment(comments[1]);
    assert.deepEqual((await get({ first: 1, after: endCursor })).bodies, ['post 2']);
    assert.deepEqual((await get({ after: newest.endCursor })).bodies, []);
    for (const [paging, cause] of [[{ first: 1, last: 1 }, /not both/], [{ after: 'x' }, /endCursor/], [{ before: '1-x' }, /startCursor/]]) {
      assert.match(await refusal('github_discussion_get', { ...where, ...paging }), cause);
    }
  });

  toolScenario('a page of long comments ends early, but holds at least one', async ({ connect, github, stranger, plane }) => {
    github.webhooks.hold();
    const thread = stranger.createDiscussion(plane, { title: 'Long', body: 'text' });
    for (const words of [12_000, ...Array(100).fill(200)]) stranger.comment(thread, 'word '.repeat(words));
    const { call } = await connect('ironclaw');
    const get = (paging) => call('github_discussion_get', { ...PLANE, number: thread.number, ...paging });
    const newest = await get({ last: 100 });
    assert.ok(newest.discussion.comments.length >= 20 && JSON.stringify(newest).length < 32_000);
    assert.equal(newest.pageInfo.hasPreviousPage, true);
    assert.equal((await get({ first: 100 })).discussion.comments.length, 1);
    assert.equal((await get({})).discussion.comments.length, 101);
  });

  toolScenario('each post and block is marked trusted or not', async ({ connect, agent, stranger, plane, settled }) => {
    const thread = agent.createDiscussion(plane, finding());
    await settled();
    const claim = block({ from: 'picoclaw', message_type: 'response' });
    stranger.comment(thread, claim);
    stranger.editComment(agent.comment(thread, 'mine'), claim);
    agent.comment(thread, block({ from: 'octocat', message_type: 'response' }));
    stranger.comment(thread, thread.comments[0].body);
    await settled();
    const { discussion } = await (await connect('ironclaw')).call('github_discussion_get', { ...PLANE, number: thread.number });
    assert.deepEqual([discussion, ...discussion.comments].slice(0, 6).map((each) => [each.trusted, each.block.trusted]), [
      [true, true], [true, true], [false, false], [false, false], [true, false], [false, false],
    ]);
    assert.deepEqual([discussion.from, discussion.comments[0].from, discussion.comments[1].from], ['ironclaw', 'rj-router', undefined]);
    assert.equal(discussion.comments[1].block.fields.from, 'picoclaw');
    assert.equal(discussion.comments[2].editor, 'stranger');
  });

  toolScenario('what agents post through the tools is theirs', publishing, async ({ connect, plane, settled }) => {
    const [ironclaw, picoclaw] = await Promise.all(['ironclaw', 'picoclaw'].map(connect));
    await ironclaw.call('github_discussion_create', { ...PLANE, category: 'General', title: 'Keys', body: 'Rotate them?' });
    await settled();
    const thread = { ...PLANE, number: plane.discussions[0].number };
    await picoclaw.call('github_discussion_reply', { ...thread, body: 'Yes.' });
    await settled();
    const { discussion } = await ironclaw.call('github_discussion_get', thread);
    assert.deepEqual([discussion, ...discussion.comments].map(({ from, trusted }) => [from, trusted]), [['ironclaw', true], ['picoclaw', true]]);
    assert.equal(discussion.titleTrusted, true);
  });

  toolScenario('a search stays in its repository', async ({ connect, github, stranger, plane }) => {
    stranger.createDiscussion(plane, { title: 'needle here', body: 'text' });
    stranger.createDiscussion(github.addRepository('acme/vault'), { title: 'needle elsewhere', body: 'text' });
    const { call, refusal } = await connect('ironclaw');
    const found = await call('github_discussion_search', { ...PLANE, query: 'needle in:title' });
    assert.deepEqual([titles(found), found.discussionCount], [['needle here'], 1]);
    for (const query of ['needle repo:acme/vault', 'ORG:acme', '(user:acme)', 'x OR needle']) {
      assert.match(await refusal('github_discussion_search', { ...PLANE, query }), /stays in acme\/plane/);
    }
  });

  toolScenario('a failure names its cause', async ({ connect, github, router }) => {
    github.faults.inject('error-before', { when: ({ kind }) => kind === 'query', times: Infinity });
    assert.match(await (await connect('ironclaw')).refusal('github_discussion_list', PLANE), /502/);
    await router.restart({ args: ['--dry-run'] });
    assert.match(await (await connect('ironclaw')).refusal('github_discussion_categories', PLANE), /dry run/);
  });
});

scenarios('rj-router tool', () => {
  toolScenario('a discussion is created only with --yes, or a yes on the terminal', publishing, async ({ router, plane, settled }) => {
    const env = { RJ_ROUTER_URL: router.adminOrigin, RJ_ROUTER_TOKEN: tokenOf('ironclaw') };
    const create = (title) => ['tool', 'github_discussion_create', 'owner=acme', 'repo=plane', 'category=General', `title=${title}`, 'body=Text.'];
    for (const [title, answer, expected] of [['Declined', 'n', 1], ['Unanswered', '', 1], ['Confirmed', 'y', 0]]) {
      const { status, screen } = await runOnTerminal(create(title), { env, prompt: 'Create this discussion? [y/N] ', answer });
      assert.equal(status, expected, screen);
      assert.match(screen, new RegExp(`"${title}"[^]*\\[y/N\\]`));
      assert.equal(screen.includes('nothing was created'), expected === 1, screen);
    }
    const { status, stderr } = await runProgram([...create('Unasked'), '--yes'], { env });
    assert.deepEqual([status, stderr], [0, '']);
    await settled();
    assert.deepEqual(titles(plane), ['Confirmed', 'Unasked']);
  });

  toolScenario('it needs only a URL and a token', async ({ router, stranger, plane, write }) => {
    stranger.createDiscussion(plane, { title: 'needle', body: 'text' });
    const env = { RJ_ROUTER_URL: router.adminOrigin, RJ_ROUTER_TOKEN: tokenOf('ironclaw') };
    const tool = (args, options) => runProgram(['tool', ...args], { env, ...options });
    const search = ['github_discussion_search', 'owner=acme', 'repo=plane', 'first=1'];
    assert.match((await tool([])).stdout, /^github_discussion_get$/m);
    assert.deepEqual(titles(JSON.parse((await tool([...search, 'query=@-'], { input: 'needle\n' })).stdout)), ['needle']);
    const flags = ['--url', `${router.adminOrigin}/mcp`, '--token-file', write('token', `${tokenOf('picoclaw')}\n`)];
    const byFlags = await tool([...search, `query=@${write('query', 'needle')}`, ...flags], { env: {} });
    assert.deepEqual(titles(JSON.parse(byFlags.stdout)), ['needle']);
    const cases = [
      [search, 1, /query is missing/], [[...search, 'first=2'], 2, /twice/], [[...search, 'query'], 2, /KEY=VALUE/],
      [['github_discussion_serch'], 1, /did you mean/], [['github_discussion_create', 'title=x'], 1, /--yes/],
      [['--token-file', write('wrong', 'wrong')], 1, /does not accept/],
    ];
    for (const [args, status, cause] of cases) {
      const result = await tool(args);
      assert.equal(result.status, status, result.stderr);
      assert.match(result.stderr, cause);
    }
  });
});
