// An unknown outcome is settled without waiting out a timeout or a backlog.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { assertHandedOff, assertRoutes } from '../support/expect.js';
import { finding } from '../support/posts.js';
import { gate, holdEchoes, isComment, isSearch, sent } from '../support/replies.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

const patient = { settings: { github: { timeout: '1h' } } };
const isProbe = ({ operation, kind }) => operation === 'Probe' || kind === 'rate-limit';
const probes = ({ requests }) => requests.filter(isProbe);

scenarios('With pacing', () => {
  const paced = (gap) => ({ settings: { github: { pacing: true, mutation_gap: gap } } });
  for (const [moment, state] of [['before', 'ready'], ['after', 'done']]) {
    scenario(`the search after error-${moment} does not wait for the next write`, paced('1h'), async ({ github, agent, plane, router }) => {
      holdEchoes(github);
      github.faults.inject(`error-${moment}`, { when: isComment });
      agent.createDiscussion(plane, finding());
      await router.waitFor(() => router.logged({ event: 'effect', kind: 'comment', state })[0]);
      assert.deepEqual([sent(github, 'addDiscussionComment'), github.requests.filter(isSearch).length], [1, 1]);
    });
  }

  scenario('a reply that fails again and again is still sent', paced('1ms'), async (stage) => {
    holdEchoes(stage.github);
    stage.github.faults.inject('error-before', { when: isComment, times: 7 });
    stage.github.faults.inject('error-before', { when: isSearch });
    await assertRoutes(stage);
    assert.equal(sent(stage.github, 'addDiscussionComment'), 8);
  });
});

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

  scenario('no retry can share a dead connection: TLS offers HTTP/1.1 alone', UNSTARTED, async (stage) => {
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
