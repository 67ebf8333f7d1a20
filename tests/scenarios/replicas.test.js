// Several routers on one PostgreSQL database.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { bearer, exchange } from '../github/http.js';
import { assertHandedOff } from '../support/expect.js';
import { Helper, using } from '../support/helper.js';
import { connectAgent, PLANE, ROOM_FOR_ONE, waitForNotice, withTokens } from '../support/mcp.js';
import { Server } from '../support/postgres.js';
import { finding } from '../support/posts.js';
import { behindNginx, newReplica } from '../support/replicas.js';
import { gate, holdEchoes, isComment } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf, withTeam } from '../support/team.js';
import { waitFor } from '../support/wait.js';

const HEX = 'hexstrike-ai';
const hookOf = ({ webhookOrigin }) => `${webhookOrigin}/webhook`;
const logged = (routers, fields) => routers.flatMap((router) => router.logged(fields));
const post = ({ agent, plane }, fields) => (
  agent.createDiscussion(plane, finding({ title: `Key ${plane.lastNumber + 1}`, finding_fingerprint: `key-${plane.lastNumber + 1}`, ...fields }))
);

/** Posts one finding through each router, all at once. Resolves to the threads. */
async function postToEach(stage, routers, fields) {
  const payloads = routers.map(() => stage.withheld(() => post(stage, fields)));
  const answers = await Promise.all(payloads.map((payload, index) => stage.deliver({ payload, url: hookOf(routers[index]) })));
  assert.deepEqual(answers.map(({ status }) => status), routers.map(() => 202));
  return stage.plane.discussions.slice(-routers.length);
}

/** Its threads run on for a moment after the signal is sent. */
function freeze(router) {
  router.signal('SIGSTOP');
  return waitFor(() => router.threadsAre('T'));
}

/** `body` gets the stage with `routers`, its own first, and `others`. Those that do not run yet are started together. */
const withReplicas = (body, { count = 3, start = true } = {}) => async (stage) => {
  const others = [];
  while (others.length < count - 1) others.push(await newReplica(stage));
  const routers = [stage.router, ...others];
  const clients = [];
  const connect = async (router, name) => {
    const agent = await connectAgent(router.adminOrigin, name);
    clients.push(agent.client);
    return agent;
  };
  try {
    if (start) await Promise.all(routers.filter(({ running }) => !running).map((router) => router.start()));
    await body({ ...stage, routers, others, connect });
  } finally {
    await Promise.all(clients.map((client) => client.close()));
    const running = routers.filter((router) => router.running);
    for (const router of running) router.signal('SIGCONT');
    await Promise.all(running.map((router) => router.stop()));
  }
};

const SHARED = { engine: 'postgres', start: false };
const shared = (settings) => withTokens({ ...SHARED, settings });

scenarios('Replicas', () => {
  scenario('started together on an empty database, each takes deliveries, tool calls and requests', shared(), withReplicas(async (stage) => {
    const { routers, adminToken, settled } = stage;
    const threads = await postToEach(stage, routers);
    await settled();
    for (const thread of threads) assertHandedOff(thread);
    for (const router of routers) {
      const agent = await stage.connect(router, 'picoclaw');
      const { comment } = await agent.call('github_discussion_reply', { ...PLANE, number: 1, body: `Through ${router.pid}.` });
      assert.ok(comment.url);
      const { json } = await exchange(`${router.adminOrigin}/api/v1/handoffs`, { headers: bearer(adminToken) });
      assert.equal(json.handoffs.length, 3);
    }
    assert.equal(threads[0].comments.length, 4);
    assert.deepEqual(logged(routers, { level: 'error' }), []);
  }));

  scenario('a delivery that reaches all at once is decided once', shared(), withReplicas(async (stage) => {
    const { routers, plane } = stage;
    for (let count = 0; count < 5; count++) {
      const delivery = { payload: stage.withheld(() => post(stage)), guid: randomUUID() };
      const answers = await Promise.all(routers.map((router) => stage.deliver({ ...delivery, url: hookOf(router) })));
      assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 200, 202]);
    }
    await stage.settled();
    assert.equal(logged(routers, { event: 'decision', kind: 'discussion.created' }).length, 5);
    for (const thread of plane.discussions) assertHandedOff(thread);
  }));

  scenario("a thread's writes wait for the one that another replica has under way", SHARED, withTeam({}, withReplicas(async (stage) => {
    const { github, hook, hex, others, settled } = stage;
    const first = gate(github, isComment);
    const thread = post(stage);
    await waitFor(first.reached);
    const sent = github.requestsOf('mutation').length;
    const offer = await hex.offered(1);
    for (const [index, step] of ['acknowledge', 'respond'].entries()) {
      hook.url = hookOf(others[index]);
      hex[step](offer);
      await waitFor(() => github.webhooks.idle);
    }
    await stage.iron.hears('handoff.responded');
    assert.equal(github.requestsOf('mutation').length, sent);
    first.open();
    await settled();
    assert.equal(stateOf(thread), 'resolved');
  })));

  scenario("an agent's capacity holds", SHARED, withTeam({ hex: { capacity: 1 } }, withReplicas(async (stage) => {
    const { routers, hook, hex, settled } = stage;
    await postToEach(stage, routers);
    for (const [answered, router] of routers.entries()) {
      await settled();
      assert.equal(hex.requests.length, answered + 1);
      hook.url = hookOf(router);
      hex.respond(hex.offers[answered]);
    }
  })));

  scenario('the same finding, sent to each, is offered once', SHARED, withTeam({}, withReplicas(async (stage) => {
    await postToEach(stage, stage.routers, { finding_fingerprint: 'the-same' });
    await stage.settled();
    assert.equal(stage.hex.offers.length, 1);
  })));

  const impatient = { hex: { acknowledge_within: '1s', attempts: 2 } };
  scenario('each deadline fires once', SHARED, withTeam(impatient, withReplicas(async (stage) => {
    const { routers, hex, pager } = stage;
    await stage.reaches(post(stage), 'escalated');
    await stage.settled();
    assert.deepEqual(hex.offers.map(({ attempt }) => attempt), [1, 2]);
    assert.equal(pager.requests.length, 1);
    assert.equal(logged(routers, { event: 'decision' }).filter(({ kind }) => kind.includes('deadline')).length, 2);
  })));

  const paced = { github: { pacing: true, mutation_gap: '200ms', comments_per_minute: 2 } };
  scenario('they share the pace and the limit on comments', shared(paced), withReplicas(async (stage) => {
    const threads = await postToEach(stage, stage.routers);
    await waitFor(() => threads.every(({ labels }) => labels.length === 4));
    const times = stage.github.requestsOf('mutation').map(({ time }) => time);
    // Two processes read the clock, each to a millisecond.
    assert.deepEqual(times.slice(1).filter((time, index) => time - times[index] + 2 < 200), []);
    assert.equal(threads.flatMap(({ comments }) => comments).length, 2);
  }));

  const sweeping = { recovery: { every: '100ms' }, store: { lease: '1m' } };
  scenario('one of them fetches a missed delivery', shared(sweeping), withReplicas(async (stage) => {
    const { github, routers } = stage;
    // Slow enough for the others to want a sweep meanwhile.
    github.faults.inject('delay', { when: ({ kind }) => kind === 'delivery', milliseconds: 1200 });
    const undo = github.webhooks.drop();
    const thread = post(stage);
    undo();
    await waitFor(() => logged(routers, { event: 'swept', recovered: 1 }).length > 0);
    await stage.settled();
    assertHandedOff(thread);
    assert.equal(github.requestsOf('delivery').length, 1);
  }));

  scenario('an inbox wakes where it is waiting', shared(ROOM_FOR_ONE), withReplicas(async (stage) => {
    const { notice } = await waitForNotice(await stage.connect(stage.others[0], HEX));
    const { number } = post(stage);
    assert.equal((await notice).data.number, number);
  }, { count: 2 }));

  for (const moment of ['before', 'after']) {
    scenario(`one is killed ${moment} GitHub has stored its comment`, shared(), withReplicas(async (stage) => {
      const { github, router, others: [victim] } = stage;
      holdEchoes(github);
      const fault = github.faults.inject(`hang-${moment}`, { when: isComment });
      await victim.start();
      const [thread] = await postToEach(stage, [victim]);
      await waitFor(() => fault.hits);
      await router.start();
      await victim.kill();
      await waitFor(async () => (await stage.admin('/api/v1/status')).json.outbox.pending === 0);
      assertHandedOff(thread);
      assert.equal(github.requests.filter(isComment).length, moment === 'before' ? 2 : 1);
    }, { count: 2, start: false }));
  }

  scenario('one is frozen with a comment under way, which lands after the takeover', shared(), withReplicas(async (stage) => {
    const { github, router, others: [victim] } = stage;
    const late = gate(github, isComment);
    await victim.start();
    const [thread] = await postToEach(stage, [victim]);
    await waitFor(late.reached);
    await router.start();
    await freeze(victim);
    await waitFor(() => thread.comments.length === 1);
    late.open();
    victim.signal('SIGCONT');
    await waitFor(() => github.webhooks.deliveries.some(({ kind }) => kind === 'discussion_comment.deleted'));
    await stage.settled();
    assertHandedOff(thread);
  }, { count: 2, start: false }));

  scenario('one is frozen in a transaction', shared(), withReplicas(async (stage) => {
    const { database, router, others: [victim] } = stage;
    await victim.start();
    // A lock on a table keeps its next round from ending before the signal comes.
    await using(new Helper('psql', ['-X', database.url]), async (psql) => {
      psql.child.stdin.write('BEGIN; LOCK rj_router;\n');
      await psql.waitFor(() => psql.output.includes('LOCK TABLE'));
      await psql.waitFor(() => database.sql(`SELECT pid FROM pg_locks WHERE relation = 'rj_router'::regclass AND NOT granted
        AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted)`).length);
      await freeze(victim);
    });
    await router.start();
    post(stage);
    await stage.settled();
    victim.signal('SIGCONT');
    await waitFor(() => victim.logged({ event: 'round_failed' }).length);
    await waitFor(async () => (await exchange(`${victim.webhookOrigin}/readyz`)).status === 200);
    await postToEach(stage, [victim]);
    await stage.settled();
    for (const thread of stage.plane.discussions) assertHandedOff(thread);
  }, { count: 2, start: false }));

  const unlimited = { hex: { capacity: 'unlimited' }, limits: { offers_per_hour: 'unlimited' } };
  scenario('a rolling restart under load, behind nginx, loses and repeats nothing', SHARED, withTeam(unlimited, withReplicas(async (stage) => {
    const { github, plane, router, others, hex } = stage;
    github.webhooks.concurrency = 4;
    await router.stop();
    await using(await behindNginx(stage, others), async () => {
      const load = setInterval(() => github.webhooks.unanswered < 8 && post(stage), 30);
      try {
        for (const replica of others) {
          const posted = plane.lastNumber;
          await waitFor(() => plane.lastNumber > posted + 5);
          await replica.restart();
        }
      } finally {
        clearInterval(load);
      }
      const { url } = stage.hook;
      await router.start();
      stage.hook.url = url;
      await stage.settled();
    });
    for (const thread of plane.discussions) assertHandedOff(thread);
    assert.deepEqual(github.webhooks.attempts.filter(({ status }) => ![200, 202].includes(status)).map(({ answer }) => answer), []);
    assert.deepEqual([hex.requests.length, github.requests.filter(isComment).length], [plane.lastNumber, plane.lastNumber]);
  }, { count: 4 })));

  scenario('a tool call is answered when another replica sends its write', shared(), withReplicas(async (stage) => {
    const { github, router, others: [other] } = stage;
    await router.start();
    const first = gate(github, isComment);
    const thread = post(stage);
    await waitFor(first.reached);
    await other.start();
    const agent = await stage.connect(other, 'picoclaw');
    const pending = async () => (await stage.admin('/api/v1/status')).json.outbox.pending;
    const before = await pending();
    const reply = agent.call('github_discussion_reply', { ...PLANE, number: thread.number, body: 'Behind the first.' });
    await waitFor(async () => await pending() > before);
    first.open();
    assert.ok((await reply).comment.url);
    assert.equal(thread.comments.length, 2);
  }, { count: 2, start: false }));

  scenario('a missing schema and an unknown parameter are named', { start: false, engine: 'postgres' }, async ({ database, write, run }) => {
    for (const [end, message] of [['_missing', /CREATE SCHEMA/], ['&foo=1', /unknown parameter/]]) {
      write('store.url', database.url + end);
      assert.match((await run('serve')).stderr, message);
    }
  });

  const outage = shared({ ...ROOM_FOR_ONE, recovery: { every: '1h' } });
  scenario('while the database is away, deliveries get 503; then all connect again and recover them', outage, withReplicas(async (stage) => {
    const { github, hook, routers, others, plane } = stage;
    const server = await Server.start();
    stage.write('store.url', server.url);
    await Promise.all(routers.map((router) => router.start()));
    await server.stop();
    for (const router of routers) {
      hook.url = hookOf(router);
      post(stage);
      await waitFor(() => github.webhooks.idle);
    }
    assert.deepEqual(github.webhooks.attempts.map(({ status }) => status), [503, 503, 503]);
    await server.start();
    await waitFor(() => plane.discussions.every(({ comments }) => comments.length > 0));
    await stage.settled();
    for (const thread of plane.discussions) assertHandedOff(thread);

    const hex = await stage.connect(others[0], HEX);
    // A replica hands out nothing until its first sweep, which the outage may have put off.
    const offered = [];
    while (offered.length < routers.length) offered.push((await hex.call('handoff_next', { wait: 20 })).notice.data.number);
    assert.deepEqual(offered.sort(), [1, 2, 3]);
    const { notice } = await waitForNotice(hex);
    const { number } = post(stage);
    assert.equal((await notice).data.number, number);
    await postToEach(stage, routers);
    await stage.settled();
    await Promise.all(routers.map((router) => router.stop()));
    await server.close();
  }, { start: false }));
});
