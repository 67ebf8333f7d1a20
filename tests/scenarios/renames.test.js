// Repositories, labels and threads change their names and their places.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { assertHandedOff, assertRoutes } from '../support/expect.js';
import { PLANE, toolScenario } from '../support/mcp.js';
import { commands, post } from '../support/operator.js';
import { AGENT_LOGIN, finding, responseSaying } from '../support/posts.js';
import { isComment } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { stateOf, team } from '../support/team.js';

const HEX = 'hexstrike-ai';
const EXACT = { settings: { repositories: ['acme/plane'] } };
const words = (thread) => thread.comments.map(({ body }) => body).join('\n');

/** Public acme/plane and private acme/next each have a handoff in their first thread. Then the private one takes the name. */
async function swapNames(stage) {
  const { github, plane } = stage;
  plane.isPrivate = false;
  const next = github.addRepository('acme/next');
  const [open, secret] = [await post(stage, 'public'), await post(stage, 'private', { repository: next })];
  const { handoffs: [ofSecret, ofOpen] } = await commands(stage).json('handoffs');
  github.world.rename(plane, 'acme/plane-old');
  github.world.rename(next, 'acme/plane');
  return { open, secret, ofOpen, ofSecret };
}

const withAgent = (own) => ({ agents: DEFAULT_ROUTING.agents.map((agent) => ({ ...agent, ...own[agent.name] })) });

scenarios('After two repositories have swapped a name', () => {
  toolScenario('the tools write where they read, and by a handoff where that is', async (stage) => {
    const { open, secret, ofOpen, ofSecret } = await swapNames(stage);
    const { call } = await stage.connect(HEX);
    assert.equal((await call('github_discussion_get', { ...PLANE, number: 1 })).discussion.title, 'private');
    await call('github_discussion_reply', { ...PLANE, number: 1, body: 'BY-NAME' });
    await call('handoff_escalate', { handoff_id: ofSecret.id, body: 'OF-SECRET' });
    await call('handoff_respond', { handoff_id: ofOpen.id, body: 'OF-OPEN' });
    await stage.settled();
    assert.deepEqual([words(open).match(/BY-NAME|OF-\w+/g), words(secret).match(/BY-NAME|OF-\w+/g)], [['OF-OPEN'], ['BY-NAME', 'OF-SECRET', 'OF-SECRET']], 'the escalation quotes the question');
    assert.deepEqual([stateOf(open), stateOf(secret)], ['resolved', 'escalated']);
  });

  toolScenario('a write by name that was queued while GitHub was down does not land in the other', async (stage) => {
    const { open } = await swapNames(stage);
    const outage = stage.github.faults.inject('error-before', { times: Infinity });
    const { call } = await stage.connect(HEX);
    const queued = call('github_discussion_reply', { ...PLANE, number: 1, body: 'BY-NAME' });
    await stage.router.waitFor(() => stage.router.decisions({ kind: 'discussion_comment.created', sender: HEX })[0]);
    outage.remove();
    await queued.catch(() => {});
    await stage.settled();
    assert.doesNotMatch(words(open), /BY-NAME/);
    assert.match((await commands(stage).json('outbox', '--state', 'parked')).effects[0].cause, /passed to another repository/);
  });

  scenario('a label is created in the repository of its thread', async (stage) => {
    const { open, secret } = await swapNames(stage);
    await stage.router.restart();
    const { handoffs } = await commands(stage).json('handoffs');
    await commands(stage).json('handoffs', 'reassign', handoffs[1].id, 'picoclaw');
    await stage.settled();
    assert.ok(labelNames(open).includes('handoff:picoclaw'));
    assert.ok(!labelNames(secret.repository).includes('handoff:picoclaw'));
  });
});

scenarios('A repository', () => {
  toolScenario('that is named exactly is served after a rename, and the operator is asked to mend that', EXACT, async (stage) => {
    const { github, plane, agent, settled } = stage;
    const thread = await post(stage, 'first');
    await post(stage, 'second');
    github.world.rename(plane, 'acme/jet');
    agent.comment(thread, responseSaying('Done.'));
    await settled();
    assert.equal(stateOf(thread), 'resolved');
    assert.match(await commands(stage).text('status'), /acme\/plane is now called acme\/jet.*put the new name/);
    assert.match((await stage.run('doctor')).stdout, /acme\/plane is now called acme\/jet/);

    const { call } = await stage.connect(HEX);
    const { notice: { data } } = await call('handoff_next', {});
    assert.deepEqual([data.repository, data.url], ['acme/jet', 'https://github.com/acme/jet/discussions/2']);
    await call('github_discussion_reply', { owner: 'acme', repo: 'jet', number: 2, body: 'Here too.' });

    stage.configure({ settings: { repositories: ['acme/jet'] } });
    await stage.router.restart();
    assert.match(await commands(stage).text('status'), /Nothing needs a person/);
  });

  scenario('that is renamed twice is backfilled by its present name, and status gives the name to mend', EXACT, async (stage) => {
    await assertRoutes(stage);
    for (const name of ['acme/jet', 'acme/rocket']) {
      stage.github.world.rename(stage.plane, name);
      await assertRoutes(stage);
    }
    assert.match(await commands(stage).text('status'), /acme\/plane is now called acme\/rocket/);
    assert.match(await commands(stage).text('backfill', 'acme/rocket', '--since', '1d'), /something to do: 0/);
  });

  scenario('keeps the rules that name it', { settings: { rules: [{ ...DEFAULT_ROUTING.rules[0], match: { repository: 'acme/plane' } }] } }, async (stage) => {
    await assertRoutes(stage);
    stage.github.world.rename(stage.plane, 'acme/jet');
    await assertRoutes(stage);
  });

  scenario('that is transferred to an owner that is not served ends its work, and the sender is told', ...team(EXACT.settings, async (stage) => {
    const thread = stage.post();
    await stage.settled();
    stage.github.world.rename(stage.plane, 'rival/plane');
    stage.maintainer.comment(thread, 'Hello.');
    assert.match((await stage.iron.hears('handoff.cancelled')).reason, /rival\/plane is no longer in repositories/);
  }));

  for (const isPrivate of [true, false]) {
    const served = { settings: { repositories: ['acme/*', 'other/*'] } };
    scenario(`that is ${isPrivate ? 'private' : 'public'} is written to after a transfer, with no webhook since`, served, async (stage) => {
      const { github, plane, agent, settled } = stage;
      plane.isPrivate = isPrivate;
      await assertRoutes(stage);
      const payload = stage.withheld(() => agent.createDiscussion(plane, finding()));
      github.world.rename(plane, 'other/plane');
      await stage.deliver({ payload });
      await settled();
      assertHandedOff(plane.discussions[1]);
    });
  }

  scenario('for dispatch is followed through a rename, but to no other host', { settings: withAgent({ [HEX]: { dispatch: 'acme/runner' } }) }, async (stage) => {
    const runner = stage.github.addRepository('acme/runner');
    stage.github.world.rename(runner, 'acme/worker');
    await assertRoutes(stage);
    assert.equal(runner.dispatches.length, 1);
    stage.github.redirectsTo = stage.router.adminOrigin;
    await assertRoutes(stage);
    assert.equal(runner.dispatches.length, 1);
    assert.match((await commands(stage).json('outbox', '--state', 'parked')).effects[0].cause, /301/);
  });

  scenario('that is taken out of repositories gets no more offers and comments', ...team({ hex: { capacity: 1 } }, async (stage) => {
    const { github, hex, iron, router } = stage;
    const outage = github.faults.inject('error-before', { when: ({ kind }) => kind === 'mutation', times: Infinity });
    const threads = ['one', 'two'].map((title) => stage.post({ title }));
    await router.waitFor(() => router.decisions({ outcome: 'routed' }).length === 2);
    await hex.offered();
    stage.reconfigure({ hex: { capacity: 1 }, repositories: ['other/*'] });
    await router.restart();
    await iron.hears('handoff.cancelled', 2);
    outage.remove();
    await stage.settled();
    assert.deepEqual([hex.offers.length, hex.told('handoff.cancelled').length, threads.flatMap(({ comments }) => comments)], [1, 1, []]);
  }));
});

scenarios('A label that was renamed', () => {
  scenario('is not left on a new thread', async (stage) => {
    await assertRoutes(stage);
    stage.maintainer.renameLabel(stage.plane, 'severity:high', 'wontfix');
    await assertRoutes(stage);
    const before = stage.github.webhooks.deliveries.length;
    await assertRoutes(stage);
    assert.ok(!stage.github.webhooks.deliveries.slice(before).some(({ payload }) => payload.label?.name === 'wontfix'));
  });
});

scenarios('A discussion that is transferred', () => {
  for (const announced of ['not', 'before', 'after']) {
    scenario(`takes its handoff along, when its new place calls it new ${announced === 'not' ? 'never' : announced}`, ...team({}, async (stage) => {
      const { github, maintainer, hex, iron, settled } = stage;
      const thread = stage.post();
      await settled();
      const payload = stage.withheld(() => maintainer.transfer(thread, github.addRepository('acme/vault')));
      const [moved] = github.world.repository('acme/vault').discussions;
      const created = { ...payload, action: 'created', changes: undefined, sender: payload.discussion.user, discussion: payload.changes.new_discussion, repository: payload.changes.new_repository };
      for (const each of { not: [payload], before: [created, payload], after: [payload, created] }[announced]) {
        await stage.deliver({ payload: each });
        await settled();
      }
      assert.equal((await commands(stage).json('handoffs', '--state', 'unfinished')).handoffs.length, 1);
      const offer = hex.offers.at(-1);
      assert.deepEqual([offer.repository, offer.body, offer.trusted, stateOf(moved)], ['acme/vault', thread.body, true, 'open']);
      if (announced !== 'before') assert.equal(offer.handoff_id, hex.offers[0].handoff_id);
      hex.respond(offer);
      await iron.hears('handoff.responded');
      await stage.reaches(moved, 'resolved');
    }));
  }

  scenario('out of the served repositories is cancelled, and the sender is told', ...team({}, async (stage) => {
    const thread = stage.post();
    await stage.settled();
    stage.maintainer.transfer(thread, stage.github.addRepository('elsewhere/vault'));
    assert.match((await stage.iron.hears('handoff.cancelled')).reason, /transferred out of/);
  }));
});

scenarios("An agent's own repositories", () => {
  toolScenario('bound its tools', { settings: withAgent({ picoclaw: { repositories: 'acme/public-*' } }) }, async (stage) => {
    await post(stage, 'secret');
    const { handoffs: [{ id }] } = await commands(stage).json('handoffs');
    const { call, refusal } = await stage.connect('picoclaw');
    for (const [tool, more] of [['get', { number: 1 }], ['list'], ['categories'], ['search', { query: 'secret' }], ['reply', { number: 1, body: 'Hi' }]]) {
      assert.match(await refusal(`github_discussion_${tool}`, { ...PLANE, ...more }), /not among the repositories of picoclaw/);
    }
    assert.match(await refusal('handoff_escalate', { handoff_id: id, body: 'Help' }), /no handoff has/);
    await commands(stage).fails(['handoffs', 'reassign', id, 'picoclaw'], 1, /not among the repositories of picoclaw/);
    stage.github.addRepository('acme/public-site');
    assert.deepEqual((await call('github_discussion_list', { owner: 'acme', repo: 'public-site' })).discussions, []);
  });

  scenario('keep offers from it, as the first agent and as a fallback', ...team({
    hex: { repositories: 'acme/plane', attempts: 1, fallback: 'picoclaw' }, pico: { repositories: 'acme/site' },
  }, async (stage) => {
    const { github, agent, hex, pico } = stage;
    const thread = stage.post();
    hex.respond(await hex.offered(), 'No.', { outcome: 'failed' });
    await stage.reaches(thread, 'escalated');
    await stage.reaches(agent.createDiscussion(github.addRepository('acme/vault'), finding()), 'escalated');
    agent.createDiscussion(github.addRepository('acme/site'), finding());
    await stage.settled();
    assert.deepEqual([hex, pico].map(({ offers }) => offers.map(({ repository }) => repository)), [['acme/plane'], ['acme/site']]);
  }));

  scenario('take work from it when they shrink', ...team({ hex: { fallback: 'picoclaw' } }, async (stage) => {
    stage.post();
    await stage.settled();
    stage.reconfigure({ hex: { fallback: 'picoclaw', repositories: 'acme/site' } });
    await stage.router.restart();
    await stage.pico.offered();
    const { withheld, title, findings } = await stage.hex.hears('handoff.cancelled');
    assert.deepEqual([withheld, title, findings], [true, undefined, undefined]);
  }));
});

scenarios('A dispatch', () => {
  const settings = { agents: [{ name: 'ironclaw', logins: [AGENT_LOGIN] }, { name: HEX, logins: [AGENT_LOGIN], dispatch: 'acme/runner' }] };
  for (const [source, target, hasText] of [[true, false, false], [true, true, true], [false, false, true]]) {
    const kind = (isPrivate) => (isPrivate ? 'private' : 'public');
    scenario(`from a ${kind(source)} repository to a ${kind(target)} one has ${hasText ? 'the text' : 'only ids'}`, { settings }, async (stage) => {
      stage.plane.isPrivate = source;
      const { dispatches } = stage.github.addRepository('acme/runner', { isPrivate: target });
      await post(stage, 'HUSH', { text: 'HUSH', context: { finding_type: 'credential-HUSH' } });
      const [{ payload }] = dispatches;
      assert.equal(JSON.stringify(payload).includes('HUSH'), hasText);
      assert.deepEqual([payload.data.number, payload.data.respond_with.includes(payload.data.handoff_id)], [1, true]);
      assert.equal(stage.github.requests.filter(isComment).length, 1);
    });
  }
});
