// The limits of docs/limits.md: each holds to its last unit, is refused in words, and leaves the router working.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { it } from 'node:test';
import { exchange } from '../github/http.js';
import { stringify } from '../github/json.js';
import { webhookRequest } from '../github/webhooks.js';
import { assertHandedOff, assertRefused, assertRoutes } from '../support/expect.js';
import { readPage } from '../support/manual.js';
import { withheldFinding } from '../support/operator.js';
import { blockOf, finding, report } from '../support/posts.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';
import { team, withTeam } from '../support/team.js';

const KIB = 1024;
const HEALTH = 'GET /healthz HTTP/1.1\r\nHost: router\r\n\r\n';

const webhook = (settings) => ({ settings: { webhook: settings } });
const head = (length) => `POST /webhook HTTP/1.1\r\nHost: router\r\nContent-Length: ${length}\r\n\r\n`;
const findingJson = (stage) => stringify(withheldFinding(stage));
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

/** A connection to the webhook listener that sends `bytes` and then only listens. */
async function client({ router }, bytes = '') {
  const socket = connect(new URL(router.webhookOrigin).port, '127.0.0.1').unref();
  const peer = { socket, heard: '', closed: false };
  socket.on('data', (chunk) => (peer.heard += chunk)).on('error', () => {}).on('close', () => (peer.closed = true));
  await once(socket, 'connect');
  socket.write(bytes);
  peer.hears = (pattern) => router.waitFor(() => pattern.test(peer.heard), `an answer like ${pattern}`);
  return peer;
}

const crowd = (stage, count, bytes) => Promise.all(Array.from({ length: count }, () => client(stage, bytes)));
const disperse = (peers) => peers.forEach(({ socket }) => socket.destroy());

scenarios('Sizes', () => {
  scenario('a body is taken up to its limit, whole or in chunks', webhook({ max_body: 64 * KIB }), async (stage) => {
    const json = findingJson(stage);
    const request = (size) => (
      webhookRequest({ event: 'discussion', json: json + ' '.repeat(size - Buffer.byteLength(json)), secret: stage.secret })
    );
    const chunked = ({ body, ...rest }) => ({ ...rest, body: [body.slice(0, 100), body.slice(100)] });
    const [fits, over] = [request(64 * KIB), request(64 * KIB + 1)];
    for (const each of [over, chunked(over)]) assertRefused(await exchange(stage.hook.url, each), 413, /limit of 65536 bytes/);
    assert.equal((await exchange(stage.hook.url, fits)).status, 202);
    assert.equal((await exchange(stage.hook.url, chunked(fits))).status, 200);
  });

  scenario('a body announced as too large is refused before it is sent', async (stage) => {
    const peer = await client(stage, head(4 * KIB * KIB + 1));
    await peer.hears(/^HTTP\/1.1 413[^]*limit of 4194304 bytes/);
  });

  scenario('headers are limited in sum, ended or not', async (stage) => {
    const lines = (count) => `GET /healthz HTTP/1.1\r\nHost: router\r\n${`X-Pad: ${'x'.repeat(KIB - 9)}\r\n`.repeat(count)}`;
    await (await client(stage, `${lines(31)}\r\n`)).hears(/^HTTP\/1.1 200/);
    for (const bytes of [`${lines(33)}\r\n`, lines(33), `GET /${'x'.repeat(33 * KIB)}`]) {
      await (await client(stage, bytes)).hears(/^HTTP\/1.1 400[^]*limit of 32768 bytes/);
    }
  });

  scenario('two different Content-Lengths are refused, and nothing after them is served', async (stage) => {
    for (const lengths of [[0, HEALTH.length], [HEALTH.length, 0]]) {
      const peer = await client(stage, head(lengths.join('\r\nContent-Length: ')) + HEALTH);
      await stage.router.waitFor(() => peer.closed);
      assert.match(peer.heard, /^HTTP\/1.1 400[^]*Content-Length disagrees/);
      assert.equal(peer.heard.match(/HTTP\/1.1 \d/g).length, 1);
    }
    await assertRoutes(stage);
  });

  scenario('a chunk\'s size line that never ends is refused', webhook({ max_body: 64 * KIB, request_timeout: '1h' }), async (stage) => {
    const chunked = 'POST /webhook HTTP/1.1\r\nHost: router\r\nTransfer-Encoding: chunked\r\n\r\n';
    const peer = await client(stage, chunked + '0'.repeat(256 * KIB));
    await peer.hears(/^HTTP\/1.1 413[^]*badly chunked/);
    await assertRoutes(stage);
    disperse([peer]);
  });

  scenario('a payload that is nested too deep is refused as that', async (stage) => {
    const json = findingJson(stage);
    const padded = (depth) => ({ json: `{"padding":${nested(depth)},${json.slice(1)}` });
    assertRefused(await stage.deliver(padded(1_000_000)), 400, /64 levels.*nesting too deep/);
    assertRefused(await stage.deliver({ json: `{"action":${nested(100)}}` }), 400, /64 levels.*nesting too deep/);
    assert.equal((await stage.deliver(padded(63))).status, 202);
  });

  scenario('a container in a key\'s place is refused, and its likeness in a string is not', async (stage) => {
    for (const json of ['{"comment":{{"":{"":""}}:0}}', '{"a\\\\":0,"comment":{["","","",""] :0}}']) {
      assertRefused(await stage.deliver({ event: 'discussion_comment', json }), 400, /not valid JSON/);
    }
    const json = `{"padding":${JSON.stringify('[a]: "}: \\')},${findingJson(stage).slice(1)}`;
    assert.equal((await stage.deliver({ json })).status, 202);
  });

  scenario('a block is read to a depth of 32, and its author is told of a deeper one', async ({ agent, plane, settled }) => {
    const post = (depth) => agent.createDiscussion(plane, finding({ title: `Depth ${depth}`, extra: JSON.parse(nested(depth - 1)) }));
    const [fits, over] = [post(32), post(33)];
    await settled();
    assertHandedOff(fits);
    assert.deepEqual(over.comments.map(blockOf), [null]);
    assert.match(over.comments[0].body, /nested more than 32 deep/);
  });

  scenario('1,000 findings are all offered, and none of 1,001', ...team({ conf: 'agents.conf' }, async (stage) => {
    const post = (count) => stage.agent.createDiscussion(stage.plane, report({
      from: 'hexstrike-ai', campaign: 'hs-cred-exposure', findings: Array.from({ length: count }, (_, i) => ['critical', `Key ${i} of ${count}`]),
    }));
    const [over, fits] = [post(1001), post(1000)];
    await stage.settled();
    assert.deepEqual(stage.iron.offers.map(({ number, findings }) => [number, findings.length]), [[fits.number, 1000]]);
    assert.match(over.comments[0].body, /1001 findings; the most is 1000/);
  }));
});

scenarios('Slow and idle clients', () => {
  scenario('a request that trickles in gets 408', webhook({ request_timeout: '300ms' }), async (stage) => {
    const peers = [await client(stage, 'POST /webhook HTTP/1.1\r\nX-Slow: '), await client(stage, head(KIB * KIB))];
    await stage.router.waitFor(() => {
      for (const { socket } of peers) socket.write('x');
      return peers.every(({ heard }) => /^HTTP\/1.1 408[^]*over 300ms/.test(heard));
    });
  });

  it('by default an idle connection outlasts the 65 s for which a proxy may keep it', () => {
    const generated = readPage('configuration.md');
    const [, seconds] = /^\| `idle_timeout` \|[^|]*\| `(\d+)s` \|/m.exec(generated);
    assert.ok(Number(seconds) > 65, seconds);
  });

  scenario('only idle_timeout ends an idle connection', UNSTARTED, async (stage) => {
    const idleAfterRequest = async (settings) => {
      stage.configure(webhook({ request_timeout: '200ms', ...settings }));
      await (stage.router.running ? stage.router.restart() : stage.router.start());
      const peer = await client(stage, HEALTH);
      await peer.hears(/^HTTP\/1.1 200/);
      return peer;
    };
    const kept = await idleAfterRequest();
    await (await client(stage, head(1))).hears(/^HTTP\/1.1 408/);
    kept.socket.write(HEALTH);
    await kept.hears(/200 OK[^]*200 OK/);
    const ended = await idleAfterRequest({ idle_timeout: '200ms' });
    await stage.router.waitFor(() => ended.closed);
  });

  for (const [kind, bytes] of Object.entries({ silent: '', idle: HEALTH, slow: head(100) })) {
    scenario(`${kind} connections make way for a delivery`, webhook({ max_connections: 8, request_timeout: '1h' }), async (stage) => {
      const peers = await crowd(stage, 40, bytes);
      await stage.router.waitFor(() => peers.filter(({ closed }) => !closed).length <= 8);
      if (kind === 'slow') assert.match(peers.find(({ closed }) => closed).heard, /^HTTP\/1.1 503[^]*too many connections/);
      await assertRoutes(stage);
      disperse(peers);
    });
  }

  const small = { max_body: 128 * KIB, max_buffered: 512 * KIB, request_timeout: '1h' };
  scenario('unfinished bodies make way for a delivery', webhook(small), async (stage) => {
    const peers = await crowd(stage, 20, head(128 * KIB) + 'x'.repeat(120 * KIB));
    await stage.router.waitFor(() => peers.filter(({ heard }) => /^HTTP\/1.1 503[^]*memory .* is full/.test(heard)).length >= 16);
    await assertRoutes(stage);
    disperse(peers);
  });

  scenario('a delivery gets in when the process is out of files', async (stage) => {
    const { router } = stage;
    const json = findingJson(stage);
    await stage.settled();
    router.limit('nofile', readdirSync(`/proc/${router.pid}/fd`).length + 10);
    const peers = await crowd(stage, 40);
    await router.waitFor(() => router.logged({ event: 'accept_failed', reason: 'Too many open files' })[0]);
    assert.equal((await stage.deliver({ json })).status, 202);
    disperse(peers);
    await stage.settled();
    assertHandedOff(stage.plane.discussions[0]);
  });
});

scenarios('Answers', () => {
  scenario('an answer from GitHub past max_response is named, and not used', { settings: { github: { max_response: KIB } } }, async (stage) => {
    const { router, maintainer, plane } = stage;
    const labels = Array.from({ length: 40 }, (_, i) => `a-label-with-a-long-name-${i}`);
    for (const name of labels) maintainer.createLabel(plane, { name });
    const thread = stage.agent.createDiscussion(plane, finding());
    await router.waitFor(() => router.lines.some((line) => line.includes('more than 1024 bytes of body')));
    stage.configure();
    await router.restart();
    await stage.settled();
    assertHandedOff(thread);
  });

  scenario('an agent\'s endless answer is not read, and its status counts', async (stage) => {
    let [pushes, hungUp] = [0, 0];
    const talker = createServer((_, outgoing) => {
      pushes++;
      outgoing.on('close', () => hungUp++).write('x'.repeat(65 * KIB));
    });
    await once(talker.listen(0, '127.0.0.1').unref(), 'listening');
    const hex = { push: undefined, trigger: `http://127.0.0.1:${talker.address().port}/run` };
    await stage.router.stop();
    const play = withTeam({ hex, outbox: { push_timeout: '1h' } }, async ({ post, settled, router }) => {
      post();
      await settled();
      await router.waitFor(() => hungUp);
      assert.equal(pushes, 1);
    });
    await play(stage).finally(() => talker.close());
  });
});
