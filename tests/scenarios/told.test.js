// No trusted work ends without its sender or a person being told.
import assert from 'node:assert/strict';
import { closeSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { assertRoutes } from '../support/expect.js';
import { connectAgent, PLANE, toolScenario, withTokens } from '../support/mcp.js';
import { commands, post } from '../support/operator.js';
import { AGENT_LOGIN, finding, responseSaying } from '../support/posts.js';
import { gate } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { stateOf, team } from '../support/team.js';

const HEX = 'hexstrike-ai';
const report = ({ agent }, thread, fingerprint) => agent.comment(thread, finding({ priority: 'critical', finding_fingerprint: fingerprint }).body);
const strangersThread = ({ stranger, plane }) => stranger.createDiscussion(plane, { title: 'Is this safe?', body: 'I wonder.' });

scenarios('A thread', () => {
  scenario("that has reached its limit goes on after a maintainer's state:resolved", ...team({ limits: { handoffs_per_thread: 1 } }, async (stage) => {
    const { hex, iron, maintainer } = stage;
    const thread = stage.post();
    report(stage, thread, 'second');
    await stage.reaches(thread, 'escalated');
    report(stage, thread, 'third');
    assert.match((await iron.hears('message.refused')).reason, /waits for a person/);
    stage.github.world.clockSkew += 5000;
    maintainer.label(thread, 'state:resolved');
    await stage.settled();
    await commands(stage).text('events', 'retry', '--refused');
    assert.equal((await hex.offered(2)).findings[0].fingerprint, 'third');
  }));

  scenario('that its untrusted author closes keeps the work of agents', ...team({}, async (stage) => {
    const thread = strangersThread(stage);
    report(stage, thread, 'key');
    const offer = await stage.hex.offered();
    stage.stranger.close(thread);
    await stage.settled();
    assert.deepEqual([stateOf(thread), stage.hex.told('handoff.cancelled')], ['open', []]);
    stage.hex.respond(offer, 'It is real.', { outcome: 'confirmed' });
    await stage.reaches(thread, 'escalated');
    assert.match(await commands(stage).text('status'), /1 handoff is escalated/);
  }));

  scenario('that a maintainer closes and reopens tells the sender, and revives the work', ...team({}, async (stage) => {
    const { hex, iron, maintainer } = stage;
    const thread = strangersThread(stage);
    report(stage, thread, 'key');
    const { handoff_id: id } = await hex.offered();
    maintainer.close(thread);
    assert.equal((await iron.hears('handoff.cancelled')).handoff_id, id);
    maintainer.reopen(thread);
    assert.equal((await hex.offered(2)).handoff_id, id);
    await stage.settled();
    assert.deepEqual([stateOf(thread), thread.comments.length], ['open', 2]);
  }));

  scenario('that its untrusted author deletes is reported to a person if the sender cannot be told', ...team({ iron: { push: undefined } }, async (stage) => {
    const thread = strangersThread(stage);
    report(stage, thread, 'key');
    await stage.settled();
    stage.stranger.deleteDiscussion(thread);
    assert.match((await stage.pager.hears('handoff.cancelled')).reason, /deleted/);
  }));
});

scenarios('A locked thread', () => {
  for (const known of [true, false]) {
    toolScenario(`takes a tool's answer once, whether or not the router has heard of the lock: ${known}`, async (stage) => {
      const thread = await post(stage, 'key');
      const { handoffs: [{ id }] } = await commands(stage).json('handoffs');
      if (known) stage.maintainer.lock(thread);
      else stage.withheld(() => stage.maintainer.lock(thread));
      await stage.settled();
      const { call, refusal } = await stage.connect(HEX);
      const answer = { handoff_id: id, body: 'Half done.', action: 'fix', to: 'picoclaw' };
      const [first, second] = [await call('handoff_respond', answer), await call('handoff_respond', answer)];
      assert.deepEqual([first.status, second.repeated], ['not_posted', true]);
      assert.match(first.reason, /locked/);
      assert.match(await refusal('github_discussion_reply', { ...PLANE, number: 1, body: 'Hello' }), /locked/);
      await stage.settled();
      const { agents, outbox } = await commands(stage).json('status');
      assert.equal(agents.find(({ name }) => name === 'picoclaw').open, 1);
      if (known) assert.equal(outbox.parked, 0);
    });
  }

  scenario('gets no comment from a backfill', async (stage) => {
    stage.withheld(() => stage.maintainer.lock(stage.agent.createDiscussion(stage.plane, finding())));
    const { threads: [{ effects }] } = await commands(stage).json('backfill', 'acme/plane', '--since', '1d');
    assert.deepEqual(effects.map(({ kind }) => kind), ['labels', 'move']);
  });
});

scenarios('A discussion that GitHub creates very late', () => {
  const settings = { agents: DEFAULT_ROUTING.agents.map((agent) => ({ ...agent, may_publish: true })), github: { timeout: '500ms' } };
  toolScenario('does not stand twice, and is reported', { settings }, async (stage) => {
    const late = gate(stage.github, ({ mutations }) => mutations.includes('createDiscussion'));
    await (await stage.connect('ironclaw')).call('github_discussion_create', { ...PLANE, category: 'General', ...finding() });
    await stage.settled();
    late.open();
    await stage.router.waitFor(() => stage.router.logged({ event: 'created_twice' })[0]);
    await stage.settled();
    assert.deepEqual(stage.plane.discussions.map((thread) => [thread.number, stateOf(thread)]), [[1, 'open']]);
  });
});

scenarios('The configuration', () => {
  for (const replaced of [false, true]) {
    scenario(`is not loaded while its writer has the ${replaced ? 'new ' : ''}file open`, async (stage) => {
      const { configFile, router } = stage;
      const whole = readFileSync(configFile, 'utf8');
      const cut = whole.search(/^agents/m);
      if (replaced) rmSync(configFile);
      const file = openSync(configFile, 'w', 0o600);
      writeSync(file, whole.slice(0, cut));
      router.signal('SIGHUP');
      await router.waitFor(() => router.logged({ event: 'reload_waits' })[0]);
      await assertRoutes(stage);
      assert.deepEqual(router.logged({ event: 'reloaded' }), []);
      writeSync(file, whole.slice(cut));
      closeSync(file);
      await router.waitFor(() => router.logged({ event: 'reloaded' })[0]);
      await assertRoutes(stage);
    });
  }

  scenario('may lose an agent for a moment, and none of its work', ...team({}, async (stage) => {
    const { hex, router } = stage;
    hex.gate = () => ({ status: 503 });
    const thread = stage.post();
    await router.waitFor(() => hex.requests.length > 0);
    stage.reconfigure({ hex: { name: 'another' }, rules: [] });
    await router.restart();
    await router.decision({ kind: 'handoff.agent_changed' });
    await router.waitFor(() => router.logged({ event: 'effect', cause: 'its receiver is no longer configured' })[0]);
    hex.gate = () => undefined;
    stage.reconfigure({});
    await router.restart();
    await stage.settled();
    assert.deepEqual([hex.offers.length, stateOf(thread), thread.comments.length], [1, 'open', 1]);
  }));

  scenario('may rename an agent, whose inbox follows', withTokens(), async (stage) => {
    await post(stage, 'key');
    const renamed = { name: 'hexer', aliases: [HEX], logins: [AGENT_LOGIN], token_file: `${HEX}.token` };
    stage.configure({ settings: { agents: [{ name: 'ironclaw', logins: [AGENT_LOGIN] }, renamed] } });
    await stage.router.restart();
    const { call, client } = await connectAgent(stage.router.adminOrigin, HEX);
    const { notice } = await call('handoff_next', { wait: 5 });
    const { routing } = await call('handoff_respond', { handoff_id: notice?.data.handoff_id, body: 'Done.' }).finally(() => client.close());
    assert.equal(routing.handoffs[0].state, 'resolved');
  });
});

scenarios('What was refused', () => {
  const without = (name) => ({ rules: [], agents: DEFAULT_ROUTING.agents.filter((agent) => agent.name !== name) });
  async function restartWith(stage, settings) {
    await stage.settled();
    stage.configure({ settings });
    await stage.router.restart();
  }

  scenario('while an agent was missing from the configuration is decided again when it is back', async (stage) => {
    const answered = await assertRoutes(stage);
    await restartWith(stage, without(HEX));
    stage.agent.comment(answered, responseSaying('Done.'));
    const named = stage.agent.createDiscussion(stage.plane, finding({ to: HEX }));
    await restartWith(stage, {});
    await stage.settled();
    assert.deepEqual([stateOf(answered), stateOf(named)], ['resolved', 'open']);
  });

  for (const filter of [['--sender', 'newcomer'], []]) {
    scenario(`is retried with a maintainer's edit of it: ${filter.join(' ') || 'unfiltered'}`, async (stage) => {
      const thread = stage.github.as('newcomer').createDiscussion(stage.plane, finding());
      await stage.settled();
      stage.maintainer.editDiscussion(thread, { body: finding({ text: 'Tidied.' }).body });
      await restartWith(stage, { agents: DEFAULT_ROUTING.agents.map((agent) => ({ ...agent, logins: ['newcomer'] })) });
      assert.match(await commands(stage).text('events', 'retry', '--refused', ...filter), / 0 left/);
      await stage.settled();
      assert.equal(stateOf(thread), 'open');
    });
  }
});
