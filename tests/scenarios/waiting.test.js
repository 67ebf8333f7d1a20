import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { labelNames } from '../github/index.js';
import { sql } from '../support/operator.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf, team } from '../support/team.js';

const titles = (agent) => agent.offers.map(({ title }) => title);
// Long enough for an offer to arrive on a loaded machine, before the next one withdraws it.
const SOON = '1s';

scenarios('Queues and deadlines', () => {
  scenario('the queue goes by priority, then age, and survives a crash', ...team({ hex: { capacity: 1 } }, async (stage) => {
    const { post, hex, router, settled } = stage;
    for (const title of ['low 1', 'low 2', 'medium 1', 'critical 1', 'medium 2']) {
      post({ title, priority: title.split(' ')[0] });
      await settled();
    }
    await router.kill();
    await router.start();
    for (let answered = 0; answered < 5; answered++) {
      assert.equal(hex.offers.length, answered + 1);
      hex.respond(hex.offers[answered]);
      await settled();
    }
    assert.deepEqual(titles(hex), ['low 1', 'critical 1', 'medium 1', 'medium 2', 'low 2']);
  }));

  scenario('a due deadline waits, idle, for an earlier event that another replica has on trial', ...team({}, async (stage) => {
    const { post, hex, router, settled } = stage;
    post();
    await settled();
    sql(stage, `BEGIN; INSERT INTO replicas (id, seen_at) VALUES (7, ${Date.now() + 3_600_000});
      INSERT INTO events (id, thread_id, received_at, source, kind, thread) VALUES (-1, 1, 1, 'webhook', 'discussion.created', 'acme/plane#9');
      INSERT INTO undecided (event_id, attempts, tried_by) VALUES (-1, 3, 7); UPDATE handoffs SET due_at = 2; COMMIT;`);
    const aliveAt = () => sql(stage, 'SELECT alive_at FROM rj_router')[0].alive_at;
    const before = aliveAt();
    await router.waitFor(() => aliveAt() !== before);
    let naps = 0;
    await router.waitFor(() => (naps = router.threadsAre('S') ? naps + 1 : 0) === 30, 'the router to stay asleep');
    assert.equal(hex.offers.length, 1);
    sql(stage, 'DELETE FROM replicas WHERE id = 7');
    await hex.offered(2);
  }));

  scenario('the hourly limit outlasts answers and a restart', ...team({ limits: { offers_per_hour: 2 } }, async (stage) => {
    const { post, hex, router, reconfigure, settled } = stage;
    hex.onOffer = (offer) => hex.respond(offer);
    const threads = [];
    for (const title of ['a', 'b', 'c']) {
      threads.push(post({ title }));
      await settled();
    }
    await router.restart();
    await settled();
    assert.deepEqual([titles(hex), threads.map(stateOf)], [['a', 'b'], ['resolved', 'resolved', 'open']]);
    reconfigure({ limits: { offers_per_hour: 3 } });
    await router.restart();
    assert.equal((await hex.offered(3)).title, 'c');
  }));

  scenario("a paused agent's queue is escalated", ...team({ hex: { capacity: 0 }, limits: { queue_for: '200ms' } }, async (stage) => {
    await stage.reaches(stage.post(), 'escalated');
    assert.match((await stage.pager.hears('handoff.escalated')).reason, /no room/);
    assert.deepEqual(stage.hex.requests, []);
  }));

  scenario('silence brings a new offer, the fallback, then a person', ...team({
    hex: { acknowledge_within: SOON, attempts: 2, fallback: ['picoclaw'] }, pico: { acknowledge_within: SOON, attempts: 1 },
  }, async ({ post, hex, pico, iron, pager, reaches, settled }) => {
    const thread = post();
    await reaches(thread, 'escalated');
    await settled();
    const offers = [...hex.offers, ...pico.offers];
    assert.deepEqual(offers.map(({ to, attempt }) => `${to} ${attempt}`), ['hexstrike-ai 1', 'hexstrike-ai 2', 'picoclaw 1']);
    assert.equal(new Set(offers.map((offer) => offer.handoff_id)).size, 1);
    const reasons = [iron, pager].flatMap((agent) => agent.told('handoff.escalated').map(({ reason }) => reason));
    assert.deepEqual(reasons, Array(2).fill('picoclaw did not acknowledge within 1s, after 3 offers to hexstrike-ai, picoclaw'));
    assert.deepEqual(labelNames(thread), ['agent:ironclaw', 'severity:high', 'state:escalated']);
    assert.deepEqual(thread.comments.map(({ body }) => body.split(' ')[0]), ['Handed', '@octocat']);

    hex.respond(offers[0]);
    await reaches(thread, 'resolved');
    await iron.hears('handoff.responded');
  }));

  scenario('an acknowledgement starts the time to respond', ...team({ hex: { respond_within: '200ms', attempts: 1 } }, async (stage) => {
    stage.hex.onOffer = (offer, agent) => agent.acknowledge(offer);
    stage.post();
    assert.match((await stage.iron.hears('handoff.escalated')).reason, /did not respond within 200ms/);
  }));

  scenario('a late response stops the fallback', ...team({
    hex: { acknowledge_within: SOON, attempts: 1, fallback: ['picoclaw'] },
  }, async ({ post, hex, pico, router, reaches }) => {
    const thread = post();
    await pico.offered();
    await router.waitFor(() => labelNames(thread).includes('handoff:picoclaw') && !labelNames(thread).includes('handoff:hexstrike-ai'));
    hex.respond(hex.offers[0]);
    assert.equal((await pico.hears('handoff.cancelled')).reason, 'resolved by hexstrike-ai');
    await reaches(thread, 'resolved');
  }));

  for (const end of ['stop', 'kill']) {
    scenario(`a deadline outlives a ${end}, and the downtime is not counted`, ...team({
      hex: { acknowledge_within: '2s', attempts: 1 },
    }, async ({ post, hex, pager, router }) => {
      const postedAt = Date.now();
      post();
      await hex.offered();
      await router[end]();
      const downtime = 2000;
      await delay(downtime);
      await router.start();
      await pager.hears('handoff.escalated');
      const early = postedAt + downtime + 2000 - pager.requests[0].time;
      assert.ok(early <= 10, `it was escalated ${early} ms early`);
    }));
  }

  scenario('downtime puts off only the deadlines that were running', ...team({
    hex: { acknowledge_within: '1h' },
  }, async ({ post, hex, router, admin, settled }) => {
    const offer = async (fingerprint) => {
      post({ finding_fingerprint: fingerprint });
      await hex.offered();
      await settled();
    };
    await offer('before');
    await router.stop();
    const downtime = 1500;
    await delay(downtime);
    await router.start();
    const postedAt = Date.now();
    await offer('after');
    const [later, earlier] = (await admin('/api/v1/handoffs')).json.handoffs;
    const runsFrom = ({ due_at: dueAt }) => Date.parse(dueAt) - 3_600_000;
    assert.ok(runsFrom(earlier) >= Date.parse(earlier.offered_at) + 1000, JSON.stringify(earlier));
    assert.ok(runsFrom(later) > postedAt - 1000 && runsFrom(later) <= Date.now(), JSON.stringify(later));
  }));

  scenario('an agent that is woken by label alone is not blamed while GitHub is down', ...team({
    hex: { push: undefined, acknowledge_within: '100ms', attempts: 1 },
  }, async ({ github, post, pager, router, reaches }) => {
    const outage = github.faults.inject('error-before', { times: Infinity, when: ({ kind }) => kind === 'query' });
    const thread = post();
    await router.waitFor(() => outage.hits >= 4);
    assert.deepEqual(pager.notices, []);
    outage.remove();
    await reaches(thread, 'escalated');
  }));

  scenario('an agent that refuses every push still misses its deadline', ...team({
    hex: { acknowledge_within: '300ms', attempts: 2, fallback: ['picoclaw'] },
  }, async ({ post, hex, pico, router }) => {
    hex.gate = () => ({ status: 429, headers: { 'retry-after': '3600' } });
    const thread = post();
    await pico.offered();
    await router.waitFor(() => thread.comments[0]?.body.includes('Now with picoclaw'));
    assert.match(thread.comments[0].body, /the offer did not reach hexstrike-ai within 300ms: its address /);
    assert.equal(hex.requests.length, 1);
  }));

  scenario('the work of an agent that leaves the configuration is escalated', ...team({}, async (stage) => {
    const thread = stage.post({ to: 'picoclaw' });
    await stage.pico.offered();
    stage.reconfigure({ pico: { name: 'another' }, limits: { queue_for: '100ms' } });
    await stage.router.restart();
    await stage.reaches(thread, 'escalated');
    assert.match((await stage.iron.hears('handoff.escalated')).reason, /picoclaw is no longer/);
    assert.ok(!labelNames(thread).includes('handoff:picoclaw'));
  }));
});
