import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exchange } from '../github/http.js';
import { GitHub, labelNames } from '../github/index.js';
import { commands, post } from '../support/operator.js';
import { AGENT_LOGIN, block, finding, LEAKED_TOKEN, report, responseSaying } from '../support/posts.js';
import { runProgram } from '../support/program.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

/** Settings in which hexstrike-ai, who gets each finding(), has these. */
const withWorker = (worker) => ({
  settings: {
    agents: ['ironclaw', 'hexstrike-ai', 'picoclaw']
      .map((name) => ({ name, logins: [AGENT_LOGIN], ...(name === 'hexstrike-ai' && worker) })),
  },
});

scenarios('The admin token', () => {
  scenario('every route needs it', async (stage) => {
    await post(stage, 'one');
    const [{ id }] = (await stage.admin('/api/v1/handoffs')).json.handoffs;
    const table = readFileSync(new URL('../../src/api/routes.c', import.meta.url), 'utf8');
    const routes = [...table.matchAll(/\{"(\w+)", "\/api\/v1\/([^"]+)"/g)].map(([, method, pattern]) => (
      [method, pattern.replace('handoffs/*', `handoffs/${id}`).replace('*/*', 'acme/plane').replace('*', '1')]
    ));
    assert.equal(routes.length, table.match(/"\/api\//g).length);
    for (const [method, path] of routes) {
      for (const headers of [{}, { authorization: 'Bearer wrong' }]) {
        const { status } = await exchange(`${stage.router.adminOrigin}/api/v1/${path}`, { method, headers });
        assert.equal(status, 401, path);
      }
    }
    assert.equal((await stage.admin(`/api/v1/handoffs/${id}`)).json.state, 'open');
  });

  scenario('commands find the made one, or take a variable', { engine: 'sqlite', settings: { admin: { token_file: undefined } } }, async (stage) => {
    assert.match(await commands(stage).text('status'), /^Nothing needs a person/);
    const made = readFileSync(join(stage.folder, 'rj-router.db.admin-token'), 'utf8');
    const withToken = (token) => runProgram(['status', '--url', `${stage.router.adminOrigin}/`], { env: { RJ_ROUTER_TOKEN: token } });
    assert.equal((await withToken(made)).status, 0);
    const refused = await withToken('wrong');
    assert.equal(refused.status, 1);
    assert.match(refused.stderr, /does not accept \$RJ_ROUTER_TOKEN/);
  });

  scenario("commands reach a unix socket without GitHub's key, and say when nobody answers", UNSTARTED, async (stage) => {
    assert.match((await stage.run('status')).stderr, /leaves the port open.*--url/);
    const admin = { listen: `unix:${join(stage.folder, 'admin.sock')}` };
    stage.configure({ settings: { admin } });
    const down = await stage.run('status');
    assert.equal(down.status, 1);
    assert.match(down.stderr, /no answer from .*admin\.sock.*running/);
    await stage.router.start({ args: ['--dry-run'] });
    stage.configure({ settings: { admin, github: { private_key_file: 'missing.pem' } } });
    assert.match((await stage.run('status')).stdout, /a dry run/);
    for (const request of [stage.settled, () => stage.admin('/metrics')]) await assert.rejects(request, /admin.*no TCP port/);
  });
});

scenarios('status', () => {
  scenario("counts each agent's work, and unrouted findings", withWorker({ capacity: 2 }), async (stage) => {
    const { text, json } = commands(stage);
    const first = await post(stage, 'one');
    await post(stage, 'two');
    await post(stage, 'three');
    stage.agent.comment(first, block({ from: 'hexstrike-ai', message_type: 'acknowledge' }));
    stage.agent.createDiscussion(stage.plane, report({ from: 'picoclaw', campaign: 'c', findings: [['low', 'A'], ['low', 'B']] }));
    await stage.settled();
    const status = await json('status');
    assert.deepEqual(status.agents[1], { name: 'hexstrike-ai', queued: 1, open: 1, acknowledged: 1, overdue: 0, escalated: 0, inbox: 0, capacity: 2 });
    assert.equal(status.config.version, JSON.parse((await stage.run('check', '--json')).stdout).version);
    const screen = await text('status');
    assert.match(screen, /^hexstrike-ai +1 +1 +1 +0 +0 +2 +0$/m);
    assert.match(screen, /^UNROUTED FROM.*\npicoclaw +2 /m);
  });

  scenario('puts an escalation first, until its thread is closed', withWorker({ acknowledge_within: '1s', attempts: 1 }), async (stage) => {
    const { text, json } = commands(stage);
    const thread = await post(stage, 'one');
    await stage.router.waitFor(async () => (await stage.admin('/api/v1/status')).json.agents[1].escalated === 1);
    assert.match(await text('status'), /^Needs a person:\n {2}1 handoff is escalated/);
    stage.maintainer.close(thread);
    await stage.settled();
    assert.deepEqual((await json('status')).attention, []);
    assert.match(await text('handoffs', '--state', 'escalated'), /escalated \(thread closed\)/);
  });

  scenario('shows what is overdue', withWorker({ acknowledge_within: '1s', attempts: 20 }), async (stage) => {
    const { text, titles } = commands(stage);
    await post(stage, 'late');
    await stage.router.waitFor(async () => (await stage.admin('/api/v1/status')).json.agents[1].overdue === 1);
    await post(stage, 'elsewhere', { to: 'picoclaw', context: {} });
    assert.deepEqual(await titles('--overdue'), ['late']);
    assert.match(await text('status'), /1 handoff is overdue/);
  });

  scenario('names a failing lane with its cause, and a parked effect', UNSTARTED, async (stage) => {
    const down = await GitHub.start();
    const { settings } = withWorker({ push: { url: down.url, secret_file: 'push.secret' } });
    await down.stop();
    stage.write('push.secret', 'a-secret-of-sufficient-length-0123456789');
    const rules = [{ name: 'all', match: { label_contains: 'credential' }, handoff: 'hexstrike-ai', category: 'Nowhere' }];
    stage.configure({ settings: { ...settings, rules } });
    await stage.router.start();
    stage.agent.createDiscussion(stage.plane, finding());
    await stage.router.waitFor(async () => (await stage.admin('/api/v1/status')).json.attention.length === 2);
    const { text } = commands(stage);
    const screen = await text('status');
    assert.match(screen, /1 effect is parked.*\n.*1 lane is failing/);
    assert.match(screen, /^push:hexstrike-ai +failing .*connect/im);
    const transcript = await text('thread', 'acme/plane#1');
    assert.match(transcript, /move to Nowhere: parked; .*no discussion category/);
    assert.match(transcript, /push of handoff.offered to hexstrike-ai: (waiting|sending|ready)/);
  });
});

scenarios('handoffs', () => {
  scenario('filters and pages, the newest first', withWorker({ capacity: 2 }), async (stage) => {
    const { text, json, titles } = commands(stage);
    assert.equal(await text('handoffs'), 'No handoffs.\n');
    await post(stage, 'one');
    await post(stage, 'two', { from: 'picoclaw' });
    await post(stage, 'three', { repository: stage.github.addRepository('acme/boat') });
    await post(stage, 'four', { to: 'picoclaw', context: {} });
    for (const [args, expected] of [
      [[], ['four', 'three', 'two', 'one']],
      [['--state', 'queued'], ['three']],
      [['--state', 'unfinished', '--agent', 'HexStrike-AI'], ['three', 'two', 'one']],
      [['--agent', 'picoclaw'], ['four']],
      [['--sender', 'picoclaw', '--state', 'open'], ['two']],
      [['--repository', 'ACME/boat'], ['three']],
      [['--thread', 'acme/plane#1'], ['one']],
      [['--state', 'resolved'], []],
    ]) assert.deepEqual(await titles(...args), expected, args.join(' '));
    const { next } = await json('handoffs', '--limit', '3');
    assert.deepEqual(await titles('--cursor', next), ['one']);
    assert.match(await text('handoffs', '--limit', '1'), /^ID +STATE.*\n\S+ +open +picoclaw +ironclaw +high .* acme\/plane#3 +four\n.*--cursor/);
  });

  scenario('offers again, reassigns and cancels, and the queue moves up', withWorker({ capacity: 1 }), async (stage) => {
    const { text, json, fails } = commands(stage);
    const thread = await post(stage, 'one');
    await post(stage, 'two');
    const [second, { id }] = (await json('handoffs')).handoffs;
    assert.match(await text('handoffs', 'show', id), /^State +open$[^]*^Finding +\[high\] one \(one\)$/m);
    assert.equal((await json('handoffs', 'offer', id)).offers, 2);
    await fails(['handoffs', 'reassign', id, 'nobody'], 1, /nobody is not a known agent/);
    assert.equal((await json('handoffs', 'reassign', id, 'picoclaw')).agent, 'picoclaw');
    assert.equal((await json('handoffs', 'show', second.id)).state, 'open');
    await stage.settled();
    assert.deepEqual(labelNames(thread).filter((name) => name.startsWith('handoff:')), ['handoff:picoclaw']);
    assert.equal((await json('handoffs', 'cancel', id)).state, 'cancelled');
    await fails(['handoffs', 'cancel', id], 1, /cancelled already/);
    assert.match(await text('thread', 'acme/plane#1'), new RegExp(`handoff.cancel ${id} by operator`));

    const order = async (path, body) => (await stage.admin(`/api/v1/handoffs/${path}`, { method: 'POST', body })).status;
    assert.deepEqual(
      [await order(`${id}/cancel`), await order('none/cancel'), await order(`${id}/reassign`, '{"agent":7}'), await order(`${id}/offer`, '{')],
      [409, 404, 400, 400],
    );
  });

  scenario('an order names its state and its giver, and is recorded', withWorker({}), async (stage) => {
    const { text, json, fails } = commands(stage);
    const thread = await post(stage, 'one');
    const [{ id }] = (await json('handoffs')).handoffs;
    const send = (body) => stage.admin(`/api/v1/handoffs/${id}/resolve`, { method: 'POST', body: JSON.stringify(body) });
    const names = ['@all', 'a\nb', 'www.example.com', '', 7, 'a'.repeat(41)];
    for (const body of [{ state: 'unfinished' }, { state: 7 }, { via: 'command' }, { via: 'label' }, ...names.map((by) => ({ by }))]) {
      const { status, json: { reason } } = await send(body);
      assert.deepEqual([status, reason.split(' must be')[0]], [400, Object.keys(body)[0]]);
    }
    await fails(['handoffs', 'resolve', id, '--if-state', 'escalated'], 1, /it is open now/);
    await fails(['handoffs', 'resolve', id, '--state', 'open'], 2, /give --if-state/);
    await fails(['handoffs', '--by', 'octocat'], 2, /go with offer/);

    const move = () => json('handoffs', 'reassign', id, 'picoclaw', '--if-state', 'open', '--by', 'On call');
    const { offers, order } = await move();
    assert.deepEqual(order, { verb: 'assign', agent: 'picoclaw', by: 'On call', via: 'cli', time: order.time });
    assert.equal((await move()).offers, offers);
    await stage.settled();
    assert.deepEqual(stage.router.decisions({ kind: 'handoff.reassign' })[0].order, order);
    assert.match(thread.comments[0].body, /On call reassigned it/);
    assert.match(await text('thread', 'acme/plane#1'), /order: assign \(picoclaw\) by On call, via cli, at 20/);
    assert.match(await text('handoffs', 'resolve', id), /^State +resolved$[^]*^Last order +resolve by an operator, via cli, at 20/m);
    assert.equal((await send({})).status, 409);
  });

  scenario('bad input is named', async (stage) => {
    const { fails } = commands(stage);
    for (const row of [
      [['handoffs', '--state', 'opne'], 1, /state must be one of queued/],
      [['handoffs', '--state', 'resolved', '--overdue'], 1, /cannot be overdue/],
      [['handoffs', '--repository', 'plane'], 1, /OWNER\/REPO/],
      [['handoffs', '--cursor', 'x'], 1, /cursor must be/],
      [['handoffs', '--limit', '0'], 2, /--limit must be/],
      [['handoffs', 'show', 'none'], 1, /no handoff none/],
      [['handoffs', 'reassign', 'none'], 2, /id and an agent/],
      [['handoffs', 'cancel', 'none', '--agent', 'picoclaw'], 2, /no filters/],
      [['handoffs', 'drop', 'none'], 2, /"drop" is none of/],
      [['handoffs', '--agent', 'ironclow'], 1, /unknown agent "ironclow"; did you mean "ironclaw"/],
      [['thread', 'acme/plane'], 2, /neither OWNER\/REPO#N/],
      [['thread', 'https://github.com/acme/plane/wiki/1'], 2, /neither OWNER\/REPO#N/],
      [['thread', 'acme/plane#9'], 1, /no record of acme\/plane#9\n/],
      [['thread', 'other/plane#9'], 1, /not in "repositories"/],
      [['thread', 'acme/plane#9', '--json', '--markdown'], 2, /not both/],
    ]) await fails(...row);
    for (const query of ['limit=201', 'overdue=perhaps', 'thread=1']) {
      assert.equal((await stage.admin(`/api/v1/handoffs?${query}`)).status, 400, query);
    }
  });
});

scenarios('thread', () => {
  scenario('has each post, block, decision and effect, redacted', async (stage) => {
    const { text, json } = commands(stage);
    const thread = await post(stage, `Leak of ${LEAKED_TOKEN}`, { text: `It is ${LEAKED_TOKEN}.`, finding_fingerprint: 'f', note: LEAKED_TOKEN });
    stage.agent.comment(thread, responseSaying('Rotated.'));
    await stage.settled();
    const record = await json('thread', 'https://github.com/ACME/plane/discussions/1#discussioncomment-5');
    const posts = record.events.filter((event) => event.post);
    assert.deepEqual(
      posts.map(({ post: { own, trusted, block: meta }, decision }) => [own, trusted, meta.message_type, decision.outcome]),
      [[false, true, 'handoff', 'routed'], [true, true, 'handoff', 'echo'], [false, true, 'response', 'routed']],
    );
    assert.equal(posts[0].effects.find(({ kind }) => kind === 'comment').state, 'done');
    const transcript = await text('thread', 'acme/plane#1');
    assert.match(transcript, /^ {2}\| Rotated\.$[^]*block: response from hexstrike-ai\n.*routed\n {2}handoff \S+: resolved/m);
    const markdown = await text('thread', 'acme/plane#1', '--markdown');
    for (const output of [transcript, markdown]) {
      assert.match(output, /^[(*]\d+ echoes of the router's own writes/m);
      assert.doesNotMatch(output, /decision: echo/);
    }
    assert.match(await text('thread', 'acme/plane#1', '--echoes'), /\(the router\)[^]*decision: echo/);
    for (const output of [JSON.stringify(record), transcript, markdown, await text('handoffs')]) {
      assert.match(output, /Leak of/);
      assert.doesNotMatch(output, /a1B2/);
    }
  });

  scenario("a stranger's post stays quoted, and a transcript routes nothing", async (stage) => {
    const { text, json, titles } = commands(stage);
    const body = `\`\`\`\r## Forged\r\n  decision: routed\u001b[2J\n\`\`\`\n\n${finding().body}`;
    stage.stranger.createDiscussion(stage.plane, { title: '<!-- rj-meta @octocat', body });
    await stage.settled();
    const record = await json('thread', 'acme/plane#1');
    assert.deepEqual([record.title_trusted, record.events[0].post.trusted, record.events[0].post.block], [false, false, undefined]);
    const transcript = await text('thread', 'acme/plane#1');
    assert.match(transcript, /by stranger \(untrusted\)/);
    assert.ok(!transcript.includes('\u001b'));
    assert.doesNotMatch(transcript, /^ *(decision: routed|## Forged)/m);
    const markdown = await text('thread', 'acme/plane#1', '--markdown');
    assert.match(markdown, /^ {4}## Forged$/m);
    assert.doesNotMatch(markdown, /^(?! {4}).*(<!--|@octocat|Forged|```)/m);
    stage.agent.createDiscussion(stage.plane, { title: 'A transcript', body: markdown });
    await stage.settled();
    assert.deepEqual(await titles(), []);
  });

  scenario('a long one comes in pages, with no event lost or repeated', async (stage) => {
    const { json } = commands(stage);
    const thread = stage.maintainer.createDiscussion(stage.plane, { title: 'Long', body: '0' });
    await stage.settled();
    for (let i = 1; i <= 12; i++) stage.maintainer.comment(thread, `${i} ${'word '.repeat(12_000)}`);
    await stage.settled();
    const page = (await stage.admin('/api/v1/threads/acme/plane/1')).json;
    assert.ok(page.events.length < 13 && page.next);
    const ids = ({ events }) => events.map(({ id }) => id);
    const [all, start] = [await json('thread', 'acme/plane#1'), await json('thread', 'acme/plane#1', '--limit', '2')];
    assert.deepEqual([new Set(ids(all)).size, all.next], [13, undefined]);
    assert.deepEqual([...ids(start), ...ids(await json('thread', 'acme/plane#1', '--cursor', start.next))], ids(all));
  });
});
