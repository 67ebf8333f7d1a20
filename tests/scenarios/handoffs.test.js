import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { block, blockOf, report } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf, team } from '../support/team.js';

const byRouter = ({ comments }) => comments.filter(({ body }) => body.includes('<!-- rj-') && !/^(On it|Done)/.test(body));
const escalations = ({ comments }) => comments.filter(({ body }) => /^@octocat .*needs a person/.test(body));
const handBack = (offer, agent) => agent.respond(offer, 'Done.', { action_requested: 'fix' });

scenarios('A handoff', () => {
  scenario('a whole cycle costs three requests and one comment', ...team({}, async ({ github, post, hex, iron, settled }) => {
    // The first cycle also looks up the repository and creates the labels.
    for (const round of [1, 2]) {
      const before = github.requestsOf('query', 'mutation').length;
      const thread = post({ title: `Key ${round}` });
      const offer = await hex.offered(round);
      const states = [];
      for (const step of [() => {}, () => hex.acknowledge(offer), () => hex.respond(offer)]) {
        step();
        await settled();
        states.push(stateOf(thread));
      }
      assert.deepEqual(states, ['open', 'acknowledged', 'resolved']);
      assert.deepEqual(labelNames(thread), ['agent:ironclaw', 'severity:high', 'state:resolved']);
      assert.equal(byRouter(thread).length, 1);
      if (round === 2) assert.equal(github.requestsOf('query', 'mutation').length - before, 3);
    }
    assert.deepEqual([hex.requests.length, iron.requests.length], [2, 2]);
  }));

  scenario('its blocks and notices refer to each other', ...team({}, async ({ post, hex, iron, settled }) => {
    const thread = post({ finding_fingerprint: 'key-1' });
    const offer = await hex.offered();
    await settled();
    hex.respond(offer, 'Rotated.');
    const news = await iron.hears('handoff.responded');
    const ties = (meta) => [meta.handoff_id, meta.finding_fingerprint, meta.thread_id, meta.from, meta.to];
    assert.deepEqual(thread.comments.map(blockOf).map(ties), [
      [offer.handoff_id, 'key-1', 'discussion-1', 'ironclaw', 'hexstrike-ai'],
      [offer.handoff_id, 'key-1', 'discussion-1', 'hexstrike-ai', 'ironclaw'],
    ]);
    assert.deepEqual([offer.attempt, offer.priority, offer.action_requested, offer.trusted, offer.body], [1, 'high', 'scan', true, thread.body]);
    assert.deepEqual([news.handoff_id, news.responder, news.outcome], [offer.handoff_id, 'hexstrike-ai', 'done']);
    assert.match(news.body, /^Rotated\./);
  }));

  scenario('a repeat in another thread joins, and its sender hears the outcome', ...team({}, async ({ post, hex, iron, pico, settled }) => {
    const threads = [];
    for (const from of ['ironclaw', 'picoclaw']) {
      threads.push(post({ from, finding_fingerprint: 'same' }));
      await settled();
    }
    hex.respond(hex.offers[0]);
    await settled();
    assert.equal(hex.offers.length, 1);
    assert.deepEqual([stateOf(threads[0]), labelNames(threads[1]), threads[1].comments], ['resolved', [], []]);
    assert.deepEqual(iron.told('handoff.responded').map(({ number }) => number), [1]);
    assert.deepEqual(pico.told('handoff.responded').map(({ number, joined }) => [number, joined]), [[2, hex.offers[0].handoff_id]]);
  }));

  scenario('a resolved finding is news again only if it is worse', ...team({
    campaigns: [{ id: 'keys', labels: ['credential'] }],
  }, async ({ agent, plane, hex, settled }) => {
    hex.onOffer = (offer) => hex.respond(offer);
    for (const severity of ['medium', 'medium', 'critical']) {
      agent.createDiscussion(plane, report({ from: 'ironclaw', campaign: 'keys', findings: [[severity, 'Key in a log']] }));
      await settled();
    }
    assert.deepEqual(hex.offers.map(({ number }) => number), [1, 3]);
  }));

  scenario('a repeat takes over when the thread that it joined is closed', ...team({}, async ({ post, maintainer, hex, settled }) => {
    const first = post({ finding_fingerprint: 'same' });
    await settled();
    const second = post({ finding_fingerprint: 'same' });
    await settled();
    maintainer.close(first);
    await settled();
    assert.deepEqual(hex.offers.map(({ number }) => number), [1, 2]);
    assert.equal(stateOf(second), 'open');
  }));

  for (const [limits, offers, reason] of [[{ max_hops: 3 }, 3, /max.*hops/], [{ handoffs_per_thread: 2 }, 2, /handoffs.*per.*thread/]]) {
    scenario(`agents that always hand back are stopped by ${Object.keys(limits)}`, ...team({ limits }, async (stage) => {
      const { post, hex, iron, pager, reaches, settled } = stage;
      hex.onOffer = iron.onOffer = handBack;
      const thread = post();
      await reaches(thread, 'escalated');
      await settled();
      assert.equal(hex.offers.length + iron.offers.length, offers);
      assert.equal(iron.offers[0].action_requested, 'fix');
      assert.equal(escalations(thread).length, 1);
      assert.match(pager.told('handoff.escalated')[0].reason, reason);
    }));
  }

  scenario('a failure is offered again, then falls back', ...team({
    hex: { attempts: 2, retry_after: '0', fallback: ['ironclaw', 'picoclaw'] },
  }, async ({ post, hex, iron, pico, reaches, settled }) => {
    hex.onOffer = (offer) => hex.respond(offer, 'Done.', { outcome: 'failed' });
    pico.onOffer = (offer) => pico.respond(offer);
    await reaches(post(), 'resolved');
    await settled();
    assert.deepEqual([hex, iron, pico].map(({ offers }) => offers.length), [2, 0, 1]);
    assert.deepEqual(iron.told('handoff.responded').map(({ outcome }) => outcome), ['failed', 'failed', 'done']);
  }));

  for (const fields of [{ outcome: 'confirmed' }, { message_type: 'escalate' }]) {
    scenario(`${JSON.stringify(fields)} calls a person, whose label settles it`, ...team({}, async (stage) => {
      const { post, maintainer, hex, iron, reaches, settled } = stage;
      const thread = post();
      hex.respond(await hex.offered(), 'Done.', fields);
      await iron.hears('handoff.escalated');
      await reaches(thread, 'escalated');
      maintainer.label(thread, 'state:resolved');
      await settled();
      assert.deepEqual([stateOf(thread), escalations(thread).length], ['resolved', 1]);
    }));
  }

  scenario('labels set by hand open, rank and answer it', ...team({}, async ({ maintainer, stranger, plane, pico, settled }) => {
    const thread = maintainer.createDiscussion(plane, { title: 'Look at this', body: 'Please.' });
    stranger.label(thread, 'handoff:hexstrike-ai');
    await settled();
    assert.equal(stateOf(thread), '');
    stranger.unlabel(thread, 'handoff:hexstrike-ai');
    for (const label of ['handoff:picoclaw', 'severity:critical', 'state:acknowledged']) {
      maintainer.label(thread, label);
      await settled();
    }
    assert.deepEqual(pico.offers.map(({ title }) => title), ['Look at this']);
    assert.deepEqual(labelNames(thread), ['handoff:picoclaw', 'severity:critical', 'state:acknowledged']);
    maintainer.label(thread, 'state:resolved');
    await settled();
    assert.deepEqual(labelNames(thread), ['severity:critical', 'state:resolved']);
    assert.equal(pico.told('handoff.cancelled').length, 1);
  }));

  for (const verb of ['close', 'deleteDiscussion', 'transfer']) {
    scenario(`${verb} cancels it, and makes room`, ...team({ hex: { capacity: 1 } }, async ({ github, post, maintainer, hex, settled }) => {
      const thread = post({ title: 'First' });
      await settled();
      post({ title: 'Second' });
      await settled();
      if (verb === 'transfer') maintainer.transfer(thread, github.addRepository('elsewhere/other'));
      else maintainer[verb](thread);
      await settled();
      assert.deepEqual(hex.told('handoff.cancelled').map(({ title }) => title), [verb === 'deleteDiscussion' ? '(text pruned)' : 'First']);
      assert.deepEqual(hex.offers.map(({ title }) => title), ['First', 'Second']);
      if (verb === 'close') assert.deepEqual(labelNames(thread), []);
    }));
  }

  scenario('the sender of a broken block is told', ...team({}, async ({ agent, plane, iron }) => {
    agent.createDiscussion(plane, { title: 'Lost', body: block({ from: 'ironclaw', to: 'nobody', message_type: 'handoff' }) });
    assert.match((await iron.hears('message.refused')).reason, /nobody/);
  }));
});
