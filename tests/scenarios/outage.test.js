// GitHub leaves requests hanging. No timeout comes to help, so the router has to notice when it is back.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { assertHandedOff, assertRoutes } from '../support/expect.js';
import { finding } from '../support/posts.js';
import { gate, holdEchoes, isComment, isSearch, sent } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';

const patient = { settings: { github: { timeout: '1h' } } };
const isProbe = ({ operation, kind }) => operation === 'Probe' || kind === 'rate-limit';
const probes = ({ requests }) => requests.filter(isProbe);

scenarios('When GitHub hangs', () => {
  for (const [moment, requests] of [['before', 2], ['after', 1]]) {
    scenario(`${moment} it stores the reply, the end of the outage settles it`, patient, async (stage) => {
      holdEchoes(stage.github);
      stage.github.faults.inject(`hang-${moment}`, { when: isComment });
      stage.github.faults.inject('hang-before', { when: isProbe });
      await assertRoutes(stage);
      assert.deepEqual([sent(stage.github, 'addDiscussionComment'), stage.github.requests.filter(isSearch).length], [requests, 1]);
    });
  }

  scenario('on a token, the probe carries no credential', patient, async (stage) => {
    stage.github.faults.inject('hang-before', { when: ({ kind }) => kind === 'token' });
    stage.github.faults.inject('error-before', { when: isProbe });
    await assertRoutes(stage);
    assert.deepEqual(probes(stage.github).map(({ path, headers }) => [path, headers.authorization]), Array(2).fill(['/rate_limit', undefined]));
  });

  scenario('on a search alone, that is repeated once, and may then take its time', patient, async ({ github, agent, plane, router, settled }) => {
    holdEchoes(github);
    github.faults.inject('drop-after', { when: isComment });
    github.faults.inject('hang-before', { when: isSearch });
    const search = gate(github, isSearch);
    const thread = agent.createDiscussion(plane, finding());
    await router.waitFor(search.reached);
    const before = probes(github).length;
    await router.waitFor(() => probes(github).length > before + 2);
    search.open();
    await settled();
    assertHandedOff(thread);
    assert.deepEqual([sent(github, 'addDiscussionComment'), github.requests.filter(isSearch).length], [1, 2]);
  });

  scenario('a reply that is merely slow is left to finish', patient, async ({ github, agent, plane, router, settled }) => {
    const slow = gate(github, isComment);
    const thread = agent.createDiscussion(plane, finding());
    await router.waitFor(() => probes(github).length > 2);
    slow.open();
    await settled();
    assertHandedOff(thread);
    assert.deepEqual([sent(github, 'addDiscussionComment'), github.requests.filter(isSearch).length], [1, 0]);
  });

  scenario('no retry can share a dead connection: TLS offers HTTP/1.1 alone', { start: false }, async (stage) => {
    let hello = '';
    const server = createServer((socket) => socket.once('data', (bytes) => {
      hello ||= bytes.toString('latin1');
      socket.destroy();
    })).listen(0, '127.0.0.1');
    try {
      await once(server, 'listening');
      stage.configure({ settings: { github: { api_url: `https://127.0.0.1:${server.address().port}` } } });
      await stage.router.start();
      await stage.router.waitFor(() => hello);
      // The whole list of protocols, after its length.
      assert.ok(hello.includes('\x00\x09\x08http/1.1'), JSON.stringify(hello));
    } finally {
      server.close();
    }
  });
});
