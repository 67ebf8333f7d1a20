// The store is put back to a backup, or made anew, after agents have worked through the tools.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { connectAgent, PLANE, withTokens } from '../support/mcp.js';
import { commands, post, replaceStore, savedStore } from '../support/operator.js';
import { block, finding } from '../support/posts.js';
import { sent } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { stateOf } from '../support/team.js';

const HEX = 'hexstrike-ai';
const OWN = { ironclaw: { may_publish: true }, [HEX]: { attempts: 1, fallback: 'picoclaw' } };
const TEAM = withTokens({ settings: { agents: DEFAULT_ROUTING.agents.map((agent) => ({ ...agent, ...OWN[agent.name] })) } });

async function use(stage, name, tool, input) {
  const { call, client } = await connectAgent(stage.router.adminOrigin, name);
  return call(tool, input).finally(() => client.close());
}

async function offersTo(stage, name) {
  const notices = [];
  while (notices.length < 20) {
    const { notice } = await use(stage, name, 'handoff_next', { received: notices.at(-1)?.id });
    if (!notice) break;
    notices.push(notice);
  }
  return notices.filter(({ type }) => type === 'handoff.offered').map(({ data }) => data.handoff_id);
}

const handoffs = async (stage) => (await commands(stage).json('handoffs')).handoffs
  .map(({ id, state, agent, priority, thread }) => [thread, id, state, agent, priority].join(' ')).sort();
const idIn = async (stage, { number }) => (await commands(stage).json('handoffs', '--thread', `acme/plane#${number}`)).handoffs[0].id;
const picture = ({ plane }) => plane.discussions.map((thread) => [labelNames(thread), thread.comments.length]);

/** Gives the ids of the handoffs that are left open. */
async function work(stage, [done, passed]) {
  const { maintainer, plane, settled } = stage;
  await use(stage, HEX, 'handoff_acknowledge', { handoff_id: await idIn(stage, done) });
  await use(stage, HEX, 'handoff_respond', { handoff_id: await idIn(stage, done), body: 'Done.' });
  await use(stage, HEX, 'handoff_respond', { handoff_id: await idIn(stage, passed), body: 'No.', outcome: 'failed' });
  await use(stage, 'picoclaw', 'handoff_respond', { handoff_id: await idIn(stage, passed), body: 'Done.' });

  const [sentIn, labelled, reassigned] = ['Sent', 'Labelled', 'Moved'].map((title) => maintainer.createDiscussion(plane, { title, body: 'Words.' }));
  await use(stage, 'ironclaw', 'handoff_send', { ...PLANE, number: sentIn.number, to: HEX, priority: 'critical', body: 'Look.' });
  maintainer.label(labelled, `handoff:${HEX}`);
  maintainer.label(reassigned, `handoff:${HEX}`);
  await settled();
  const id = await idIn(stage, reassigned);
  await commands(stage).json('handoffs', 'reassign', id, 'picoclaw');
  await settled();
  stage.agent.comment(reassigned, `Done.\n\n${block({ from: 'picoclaw', message_type: 'response', handoff_id: id })}`);
  await use(stage, 'ironclaw', 'github_discussion_create', { ...PLANE, category: 'General', ...finding({ title: 'Published' }) });
  await settled();
  return Promise.all([sentIn, labelled, plane.discussions.at(-1)].map((thread) => idIn(stage, thread)));
}

scenarios('A store that has lost what the tools did', () => {
  for (const cure of ['the sweep', 'a backfill', 'a backfill of a new store']) {
    scenario(`gets it back from ${cure}`, TEAM, async (stage) => {
      const { github, router, settled } = stage;
      const early = [await post(stage, 'done'), await post(stage, 'passed')];
      await router.stop();
      const backup = savedStore(stage);
      await router.start();
      const open = await work(stage, early);
      const [before, looks, comments] = [await handoffs(stage), picture(stage), sent(github, 'addDiscussionComment')];

      await router.stop();
      replaceStore(stage, cure.endsWith('new store') ? undefined : backup);
      if (cure !== 'the sweep') github.webhooks.attempts.forEach((attempt) => (attempt.time = 0));
      router.log.length = 0;
      await router.start();
      if (cure !== 'the sweep') await commands(stage).json('backfill', 'acme/plane', '--since', '1d', '--apply');
      else assert.deepEqual((await use(stage, HEX, 'handoff_next', { wait: 30 })).notice.data.title, 'Sent');
      await router.waitFor(() => router.logged({ event: 'swept' })[0]);
      await settled();

      assert.deepEqual(await handoffs(stage), before);
      assert.deepEqual([picture(stage), sent(github, 'addDiscussionComment')], [looks, comments]);
      const offered = [...await offersTo(stage, HEX), ...await offersTo(stage, 'picoclaw')];
      assert.deepEqual(offered.filter((id) => !open.includes(id)), []);
    });
  }

  scenario("does not take an untrusted account's label for an answer", TEAM, async (stage) => {
    const thread = await post(stage, 'key', { priority: 'critical' });
    const waiting = stage.maintainer.createDiscussion(stage.plane, { title: 'Waiting', body: 'Words.' });
    await stage.settled();
    await stage.router.stop();
    replaceStore(stage);
    stage.github.webhooks.hold();
    stage.stranger.label(thread, 'state:resolved');
    stage.stranger.label(waiting, `handoff:${HEX}`);
    stage.github.webhooks.attempts.forEach((attempt) => (attempt.time = 0));
    await stage.router.start();
    const printed = await commands(stage).text('backfill', 'acme/plane', '--since', '1d', '--apply');
    assert.match(printed, /#1\n {2}for a person: ho_\w+ is escalated: .*does not say who set it[^]*#2\n {2}for a person: handoff:hexstrike-ai opened nothing/);
    await stage.settled();
    assert.deepEqual([stateOf(thread), thread.comments.length, await offersTo(stage, HEX)], ['escalated', 1, []]);
    assert.match(await commands(stage).text('status'), /1 handoff is escalated/);
  });
});

scenarios('A backfill', () => {
  scenario('finds that comments were deleted while no webhook came', TEAM, async (stage) => {
    const { agent, maintainer, plane, settled } = stage;
    const thread = maintainer.createDiscussion(plane, { title: 'Talk', body: 'Words.' });
    agent.comment(thread, finding().body);
    await use(stage, 'ironclaw', 'handoff_send', { ...PLANE, number: thread.number, to: 'picoclaw', body: 'Look here.' });
    await settled();
    for (const comment of thread.comments.filter(({ body }) => /private deploy key|Look here/.test(body))) {
      stage.withheld(() => maintainer.deleteComment(comment));
    }
    await stage.router.waitFor(async () => {
      await commands(stage).text('backfill', 'acme/plane', '--since', '1d', '--apply');
      return (await handoffs(stage)).filter((line) => line.includes('cancelled')).length === 2;
    });
    assert.deepEqual(await offersTo(stage, HEX), []);
  });
});
