// Strangers and idle agents must leave room for trusted work, and for operators.
import assert from 'node:assert/strict';
import { bearer, exchange } from '../github/http.js';
import { tokenOf, withTokens } from '../support/mcp.js';
import { commands, sql } from '../support/operator.js';
import { finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { team } from '../support/team.js';
import { waitFor } from '../support/wait.js';

const QUESTIONS = { name: 'questions', match: { senders: 'anyone', type: 'plain' }, handoff: 'hexstrike-ai', severity: 'critical' };
const open = (more) => ({ rules: [...DEFAULT_ROUTING.rules, QUESTIONS], ...more });

function spam({ github, plane }, senders, each, repository = plane) {
  for (let sender = 0; sender < senders; sender++) {
    for (let count = 0; count < each; count++) github.as(`spammer-${sender}`).createDiscussion(repository, { title: 'Buy', body: 'Now.' });
  }
}

const mentions = ({ plane }) => plane.discussions.flatMap(({ comments }) => comments).filter(({ body }) => body.includes('@octocat')).length;

scenarios("Strangers' posts", () => {
  scenario('have a budget of their own, for each owner, with a share for each sender', ...team(open({
    repositories: ['acme/*', 'other/*'], limits: { offers_per_hour: 1, untrusted_offers_per_hour: 8 },
  }), async (stage) => {
    const { hex, settled } = stage;
    spam(stage, 6, 3);
    await settled();
    const senders = hex.offers.map(({ from }) => from.at(-1)).sort();
    assert.equal(senders.join(''), '00112233');
    spam(stage, 1, 1, stage.github.addRepository('other/plane'));
    stage.post({ priority: 'critical' });
    await settled();
    assert.deepEqual(hex.offers.slice(8).map(({ from }) => from).sort(), ['ironclaw', 'spammer-0']);
    const status = await commands(stage).text('status');
    assert.match(status, /Nothing needs a person[^]*10 handoffs and replies for strangers were held back under acme/);
    assert.equal(mentions(stage), 0);
  }));

  scenario('wait behind trusted work whatever their severity, and run out without a mention', ...team(open({ hex: { capacity: 0 } }), async (stage) => {
    spam(stage, 3, 1);
    stage.post({ priority: 'low' });
    await stage.settled();
    stage.reconfigure(open({ hex: { capacity: 1 }, limits: { queue_for: '100ms' } }));
    await stage.router.restart();
    assert.equal((await stage.hex.offered()).from, 'ironclaw');
    spam(stage, 3, 1);
    await stage.router.waitFor(async () => (await stage.admin('/api/v1/handoffs?state=cancelled')).json.handoffs.length === 3);
    await stage.settled();
    assert.equal(mentions(stage), 0);
  }));

  scenario("leave half of an agent's capacity to trusted work", ...team(open({ hex: { capacity: 4 } }), async (stage) => {
    spam(stage, 5, 1);
    await stage.settled();
    assert.equal(stage.hex.offers.length, 2);
    stage.post();
    assert.equal((await stage.hex.offered(3)).from, 'ironclaw');
    await stage.settled();
    assert.equal(stage.router.decisions({ kind: 'handoff.room' }).length, 1);
  }));

  scenario("stay a stranger's through the next hop and the escalation", ...team(open({
    limits: { offers_per_hour: 1, untrusted_replies_per_hour: 0 },
  }), async (stage) => {
    const { hex, pico, settled } = stage;
    hex.onOffer = (offer) => hex.respond(offer, 'Over to you.', { action_requested: 'fix', to: 'picoclaw', priority: 'critical' });
    pico.onOffer = (offer) => offer.trusted || pico.respond(offer, 'It stays.', { outcome: 'confirmed' });
    spam(stage, 2, 1);
    await pico.offered(2);
    stage.agent.createDiscussion(stage.plane, finding({ to: 'picoclaw' }));
    assert.equal((await pico.offered(3)).trusted, true);
    await settled();
    assert.equal(mentions(stage), 0);
  }));

  scenario("do not make the router read a thread's other findings", ...team(open(), async (stage) => {
    const thread = stage.post();
    await stage.settled();
    sql(stage, "UPDATE handoffs SET findings = 'unreadable'");
    stage.stranger.deleteComment(stage.stranger.comment(thread, '+1'));
    await stage.settled();
    assert.deepEqual(stage.router.decisions({ sender: 'stranger' }).map(({ outcome }) => outcome), ['routed', 'routed']);
  }));
});

scenarios('Agents that wait', () => {
  const agents = Array.from({ length: 200 }, (_, index) => ({ name: `agent-${index}` }));
  const wait = ({ router }, { name }) => exchange(`${router.adminOrigin}/mcp`, {
    method: 'POST',
    headers: { ...bearer(tokenOf(name)), 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'handoff_next', arguments: { wait: 50 } } }),
  });

  scenario('leave the admin listener room for operators', withTokens({ start: false, settings: { agents, rules: [], log: { level: 'info' } } }), async (stage) => {
    await stage.router.start({ files: 1536 });
    const ended = [];
    const calls = agents.flatMap((agent) => [0, 1, 2].map(() => wait(stage, agent).catch(() => ({})).then(({ text }) => ended.push(text))));
    await waitFor(() => ended.length === 600 - 384);
    assert.ok(ended.some((text) => /too many calls wait at the router/.test(text)));
    for (const path of ['/healthz', '/metrics', '/api/v1/status']) assert.equal((await stage.admin(path)).status, 200);
    await stage.router.stop();
    await Promise.all(calls);
  });
});
