import assert from 'node:assert/strict';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { request } from 'node:http';
import { bearer } from '../github/http.js';
import { ROOM_FOR_ONE, tokenOf, toolScenario, waitForNotice, withTokens } from '../support/mcp.js';
import { block, finding } from '../support/posts.js';
import { runProgram, spawnProgram } from '../support/program.js';
import { scenarios, UNSTARTED } from '../support/scenario.js';

const HEX = 'hexstrike-ai';
const LONG = { wait: 50 };
const SHORT_LEASE = { settings: { inbox: { lease: '100ms', attempts: 2 } } };

let findings = 0;
function post({ agent, plane }, fields) {
  const context = { finding_type: 'credential-exposure', file: `${++findings}.yaml` };
  return agent.createDiscussion(plane, finding({ title: `Key ${findings}`, to: HEX, context, ...fields }));
}

function answer({ agent }, thread, offer, type) {
  agent.comment(thread, `Seen.\n\n${block({ from: HEX, message_type: type, handoff_id: offer.data.handoff_id })}`);
}

const next = async (agent, args = {}) => (await agent.call('handoff_next', args)).notice;
const status = async ({ admin }) => (await admin('/api/v1/status')).json;
const depth = async (stage) => (await status(stage)).agents.find(({ name }) => name === HEX).inbox;
const asHex = ({ router }) => ({ env: { RJ_ROUTER_URL: router.adminOrigin, RJ_ROUTER_TOKEN: tokenOf(HEX) } });

const ONE_WAITER = { settings: ROOM_FOR_ONE };

scenarios('The inbox', () => {
  toolScenario('each offer goes to exactly one of several waiting workers', async (stage) => {
    const hex = await stage.connect(HEX);
    const workers = [1, 2, 3, 4].map(() => next(hex, LONG));
    const numbers = workers.map(() => post(stage).number);
    assert.deepEqual((await Promise.all(workers)).map(({ data }) => data.number).sort(), numbers);
    assert.equal(await next(hex, { wait: 1 }), null);
    assert.equal(await next(await stage.connect('picoclaw')), null);
    assert.match(await hex.refusal('handoff_next', { wait: 51 }), /wait/);
  });

  toolScenario('the urgent come first, and only their own agent confirms them', async (stage) => {
    const [low, critical] = ['low', 'critical'].map((priority) => post(stage, { priority }));
    await stage.settled();
    assert.equal(await depth(stage), 2);
    assert.match((await stage.run('status', '--url', stage.router.adminOrigin)).stdout, /Nothing needs a person[^]*INBOX\n[^]*hexstrike-ai .* 2\n/);
    const hex = await stage.connect(HEX);
    const first = await next(hex);
    assert.equal(first.data.number, critical.number);
    assert.match((await (await stage.connect('picoclaw')).call('handoff_next', { received: first.id })).warning, /nothing was confirmed/);
    assert.deepEqual(await hex.call('handoff_next', { received: first.id, take: 0 }), { notice: null });
    assert.equal(await depth(stage), 1);
    assert.equal((await next(hex, { received: first.id })).data.number, low.number);
  });

  toolScenario('an unconfirmed notice returns, is parked, and can be retried', SHORT_LEASE, async (stage) => {
    post(stage);
    const hex = await stage.connect(HEX);
    const notice = await next(hex, LONG);
    assert.deepEqual(await next(hex, LONG), notice);
    const last = next(hex, LONG);
    const { effect } = await stage.router.waitFor(() => stage.router.logged({ event: 'notice_unconfirmed' })[0]);
    assert.deepEqual((await status(stage)).attention.map(({ kind }) => kind), ['parked_effects']);
    assert.equal((await stage.run('outbox', 'retry', `${effect}`, '--url', stage.router.adminOrigin)).status, 0);
    assert.deepEqual(await last, notice);
  });

  toolScenario('a lease outlasts a crash, and an acknowledgement ends it', async (stage) => {
    const thread = post(stage);
    const offer = await next(await stage.connect(HEX), LONG);
    await stage.settled();
    await stage.router.kill();
    await stage.router.start();
    assert.equal(await next(await stage.connect(HEX)), null);
    assert.equal(await depth(stage), 1);
    answer(stage, thread, offer, 'acknowledge');
    await stage.settled();
    assert.equal(await depth(stage), 0);
  });

  toolScenario('a withdrawn offer is not handed out', async (stage) => {
    const thread = post(stage);
    await stage.settled();
    stage.maintainer.close(thread);
    await stage.settled();
    const hex = await stage.connect(HEX);
    const notice = await next(hex);
    assert.equal(notice.type, 'handoff.cancelled');
    assert.equal(await next(hex, { received: notice.id }), null);
  });

  toolScenario("a thread's later notice waits until the earlier is confirmed", async (stage) => {
    const thread = post(stage, { priority: 'low' });
    await stage.settled();
    stage.agent.comment(thread, finding({ to: HEX, priority: 'critical', action_requested: 'review' }).body);
    await stage.settled();
    assert.equal(await depth(stage), 2);
    const hex = await stage.connect(HEX);
    const first = await next(hex);
    assert.equal(first.data.priority, 'low');
    assert.equal(await next(hex), null);
    const second = next(hex, LONG);
    await next(hex, { received: first.id, take: 0 });
    assert.equal((await second).data.priority, 'critical');
  });

  toolScenario('a waiter that has hung up is handed nothing', ONE_WAITER, async (stage) => {
    const hex = await stage.connect(HEX);
    const older = await waitForNotice(hex);
    const call = request(`${stage.router.adminOrigin}/mcp`, { method: 'POST', headers: bearer(tokenOf(HEX)) });
    call.end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'handoff_next', arguments: LONG } }));
    await older.notice;
    await once(call.destroy(), 'error');
    const thread = post(stage);
    await stage.settled();
    assert.equal((await next(hex)).data.number, thread.number);
  });

  toolScenario('a stop answers those who wait', ONE_WAITER, async (stage) => {
    const { notice } = await waitForNotice(await stage.connect(HEX));
    await stage.router.stop();
    assert.equal(await notice, null);
  });

  toolScenario('a revoked token ends its wait, and the command that has it', ONE_WAITER, async (stage) => {
    const { notice } = await waitForNotice(await stage.connect(HEX));
    let ended = false;
    notice.then(() => (ended = true));
    stage.write(`${HEX}.token`, tokenOf('another'));
    stage.router.signal('SIGHUP');
    await stage.router.waitFor(() => ended);
    assert.equal(await notice, null);
    const result = await runProgram(['inbox', '--wait'], asHex(stage));
    assert.equal(result.status, 1);
    assert.match(result.stderr, /does not accept \$RJ_ROUTER_TOKEN/);
  });

  toolScenario('the command prints one line, and confirms only what it has printed', async (stage) => {
    const inbox = (...args) => runProgram(['inbox', ...args], asHex(stage));
    assert.deepEqual(await inbox(), { status: 1, stdout: '', stderr: '' });
    const threads = [post(stage, { text: 'Two\nlines \u202e' }), post(stage), post(stage)];
    await stage.settled();
    const { stdout } = await inbox();
    assert.match(stdout, /^.*\n$/);
    assert.equal(JSON.parse(stdout).data.body, threads[0].body);
    assert.equal(await depth(stage), 2);

    const full = openSync('/dev/full', 'w');
    assert.deepEqual(await once(spawnProgram(['inbox'], { ...asHex(stage), stdio: ['ignore', full, 'ignore'] }), 'exit'), [1, null]);
    closeSync(full);
    assert.equal((await inbox('--field', 'handof_id')).status, 2);
    const [id, ...words] = (await inbox('--no-confirm', '--field', 'id,type,number,reason')).stdout.trim().split(' ');
    assert.deepEqual(words, ['handoff.offered', `${threads[2].number}`, 'null']);
    assert.equal(await depth(stage), 2);
    assert.deepEqual(await inbox('--received', id), { status: 1, stdout: '', stderr: '' });
    assert.equal(await depth(stage), 1);
  });

  toolScenario('the command waits across a restart', UNSTARTED, async (stage) => {
    const listen = `unix:${stage.folder}/admin.sock`;
    stage.configure(withTokens({ settings: { admin: { listen } } }));
    await stage.router.start();
    const result = runProgram(['inbox', '--wait', '--url', listen, '--field', 'number'], { env: { RJ_ROUTER_TOKEN: tokenOf(HEX) } });
    await stage.router.restart();
    const thread = post(stage);
    assert.equal((await result).stdout, `${thread.number}\n`);
  });
});
