import assert from 'node:assert/strict';
import { assertRoutes } from '../support/expect.js';
import { finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';

scenarios('The log', () => {
  scenario('has one JSON line for each decision', async (stage) => {
    const { github, router } = stage;
    await assertRoutes(stage);
    assert.equal(router.log.length, router.lines.length);
    assert.deepEqual(router.decisions().map(({ delivery }) => delivery), github.webhooks.deliveries.map(({ guid }) => guid));
    const [{ time, level, kind, thread, sender, outcome, rules, handoffs }] = router.decisions();
    assert.deepEqual([level, kind, thread, sender, outcome], ['info', 'discussion.created', 'acme/plane#1', 'rj-agent-bot[bot]', 'routed']);
    assert.match(time, /^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
    assert.match(JSON.stringify(rules), /credentials/);
    assert.match(JSON.stringify(handoffs), /hexstrike-ai/);
  });

  scenario('as text, cannot be broken by what it quotes', { settings: { log: { format: 'text' } } }, async (stage) => {
    const { agent, plane, router, withheld, deliver } = stage;
    const payload = withheld(() => agent.createDiscussion(plane, finding()));
    await deliver({ payload: { ...payload, sender: { login: 'eve\nforged \u001b[2J' } } });
    const line = await router.waitFor(() => router.lines.find((each) => / decision /.test(each)));
    assert.match(line, /^\S+Z info decision .*thread=acme\/plane#1 .*eve.*forged/);
    assert.ok(!line.includes('\u001b'));
  });
});
