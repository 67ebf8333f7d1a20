// The program takes over a store that the released one left when it was killed. upgrade/generate.js made that store, and
// shows what each thread went through. Threads are named by their titles.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { assertHandedOff, assertRoutes } from '../support/expect.js';
import { PLANE } from '../support/mcp.js';
import { commands, sql } from '../support/operator.js';
import { block, blockOf, responseSaying } from '../support/posts.js';
import { ROUTER, sent } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf, withTeam } from '../support/team.js';
import { findingCalled, get, getAll, listEverything, teamWith, textOf, TOKEN_FILES, useTool } from '../upgrade/setup.js';
import { ABOVE_SAVED_IDS, load } from '../upgrade/snapshot.js';

const OPTIONS = { start: false, ...ABOVE_SAVED_IDS, ...TOKEN_FILES };
const UNDER_WAY = ['ready', 'waiting', 'sending'];
const INTERRUPTED = ['uncertain', 'being sent and applied', 'being sent', 'unsent'];

/** `body` gets all that withTeam() gives, the saved `listed` and `deliveries`, and ways to find old things by title. */
const upgraded = (body, beforeStart = () => {}) => [OPTIONS, (stage) => {
  const saved = load(stage);
  const thread = (title) => stage.plane.discussions.find((each) => each.title === title);
  const oldHandoff = (title) => saved.listed.handoffs.find((each) => each.thread === `acme/plane#${thread(title).number}`);
  const options = (agents) => {
    beforeStart({ ...stage, ...agents });
    return teamWith();
  };
  return withTeam(options, (team) => body({ ...team, ...saved, thread, oldHandoff }))(stage);
}];

/** `actual` has all that `expected` has, at any depth. A newer program may show more members. */
function assertHas(actual, expected, what) {
  const narrowed = (value, model) => {
    if (Array.isArray(value)) return value.map((item, index) => narrowed(item, model?.[index]));
    if (!value || !model || typeof value !== 'object' || typeof model !== 'object') return value;
    return Object.fromEntries(Object.keys(model).map((name) => [name, narrowed(value[name], model[name])]));
  };
  assert.deepEqual({ [what]: narrowed(actual, expected) }, { [what]: expected });
}

const without = (object, ...names) => Object.fromEntries(Object.entries(object).filter(([name]) => !names.includes(name)));
const repliesIn = ({ comments }) => comments.filter(({ author }) => author.login === ROUTER);
const titlesOf = (notices) => notices.map(({ title }) => title).sort();
const about = (notices, { number }) => notices.filter((notice) => notice.number === number);
const stateOfHandoff = async (stage, { id }) => (await get(stage, `handoffs/${id}`)).state;

/** Takes and confirms all of an agent's notices. */
async function emptyInbox(stage, agent) {
  const notices = [];
  const next = async () => (await useTool(stage, agent, 'handoff_next', { received: notices.at(-1)?.id })).notice;
  for (let notice; notices.length < 100 && (notice = await next());) notices.push(notice);
  return notices;
}

/** All that the router has done to the world. */
const deeds = ({ github, iron, hex, pager }) => ({
  mutations: github.requests.flatMap(({ mutations }) => mutations),
  pushes: [iron, hex, pager].map(({ requests }) => requests.length),
});

async function deliverAll(stage, deliveries) {
  const statuses = new Set();
  for (const delivery of deliveries) statuses.add((await stage.deliver(delivery)).status);
  await stage.settled();
  return [...statuses];
}

scenarios('An upgrade from the released store', () => {
  let resume;
  const paused = new Promise((resolve) => (resume = resolve));
  const pauseTheWorld = ({ github, iron, hex }) => {
    github.faults.inject('wait', { times: Infinity, until: paused });
    iron.gate = hex.gate = () => paused;
  };

  scenario('lists every handoff, event and effect as before', ...upgraded(async (stage) => {
    const { listed, oldHandoff, router } = stage;
    let now;
    try {
      await router.waitFor(async () => (await get(stage, 'status')).journal.undecided === 0);
      now = await listEverything(stage);
    } finally {
      resume();
    }
    const same = (list, { id }) => now[list].find((each) => each.id === id);
    const answered = oldHandoff('answer undecided');

    assert.equal(now.handoffs.length, listed.handoffs.length + 1, 'only the undecided finding adds a handoff');
    for (const old of listed.handoffs) {
      const expected = old === answered ? { ...old, state: 'resolved' } : old;
      assertHas(same('handoffs', old), without(expected, 'due_at'), old.title);
      if (old !== answered) assert.equal(Date.parse(same('handoffs', old).due_at) > Date.now(), 'due_at' in old, `the deadline of ${old.title}`);
    }
    for (const old of listed.events) assertHas(same('events', old), old, `event ${old.id}`);
    for (const old of listed.effects.filter(({ thread }) => thread !== answered.thread)) {
      const moving = old.kind !== 'inbox' && UNDER_WAY.includes(old.state);
      assertHas(same('effects', old), moving ? without(old, 'state', 'cause', 'attempts', 'first_tried_at', 'due_at') : old, `effect ${old.id}`);
      if (moving) assert.ok(UNDER_WAY.includes(same('effects', old).state), `effect ${old.id} is still to be sent`);
    }
  }, pauseTheWorld));

  scenario('finishes interrupted writes and undecided events, once', ...upgraded(async (stage) => {
    const { github, iron, hex, listed, thread, settled } = stage;
    await settled();
    for (const title of INTERRUPTED) assertHandedOff(thread(title));
    assert.deepEqual([stateOf(thread('undecided')), repliesIn(thread('undecided')).length], ['acknowledged', 1]);
    assert.equal(stateOf(thread('answer undecided')), 'resolved');
    assert.deepEqual([sent(github, 'addDiscussionComment'), sent(github, 'deleteDiscussionComment')], [3, 0]);
    for (const title of ['being sent', 'unsent']) {
      const { text } = listed.effects.find((each) => each.kind === 'comment' && each.thread === `acme/plane#${thread(title).number}`);
      assert.equal(thread(title).comments[0].body, text);
    }

    const pushes = listed.notices.filter(({ kind, state }) => kind === 'push' && state !== 'parked').map(({ notice }) => notice);
    assert.deepEqual(titlesOf(pushes.map(({ data }) => data)), [...INTERRUPTED].sort());
    for (const old of pushes) assertHas(hex.notices.find(({ id }) => id === old.id), old, old.data.title);
    // The undecided finding was acknowledged at once, which may withdraw its offer before it is pushed.
    assert.equal(hex.requests.length - about(hex.offers, thread('undecided')).length, pushes.length);
    assert.equal(iron.requests.length, 1);
    const [response] = iron.told('handoff.responded');
    assert.deepEqual([response.body, response.meta.note], [thread('answer undecided').comments.at(-1).body, 'the undecided response']);

    const before = deeds(stage);
    await stage.router.restart();
    await settled();
    assert.deepEqual(deeds(stage), before);
  }));

  scenario('hands out each unread notice once, with its id, body and meta', ...upgraded(async (stage) => {
    const { listed, thread, settled } = stage;
    await settled();
    const isAnswered = ({ data }) => data.number === thread('answer undecided').number;
    for (const agent of ['ironclaw', 'hexstrike-ai', 'picoclaw']) {
      const unread = listed.notices.filter((each) => each.kind === 'inbox' && each.agent === agent).map(({ notice }) => notice);
      const expected = unread.filter((notice) => !isAnswered(notice));
      const taken = (await emptyInbox(stage, agent)).filter((notice) => !(agent === 'ironclaw' && isAnswered(notice)));
      assert.ok(expected.length > 0);
      assert.deepEqual(taken.map(({ id }) => id).sort(), expected.map(({ id }) => id).sort());
      for (const old of expected) {
        const notice = taken.find(({ id }) => id === old.id);
        // The post was edited after its offer was made. Either version is the post's text.
        const edited = old.data.title === 'edited' && notice.data.body === thread('edited').body;
        assertHas(notice, edited ? { ...old, data: without(old.data, 'body') } : old, old.data.title);
      }
    }
  }));

  scenario('offers queued work in turn, with its text', ...upgraded(async (stage) => {
    const { thread, oldHandoff, settled } = stage;
    for (const title of ['pruned with an unread offer', 'pruned and queued', 'queued', 'queued in a comment']) {
      await settled();
      const post = title === 'queued in a comment' ? thread(title).comments[0] : thread(title);
      const { id } = oldHandoff(title);
      const offer = { handoff_id: id, title, body: post.body, meta: blockOf(post), trusted: true, attempt: 1 };
      assertHas(await emptyInbox(stage, 'picoclaw'), [{ type: 'handoff.offered', data: offer }], title);
      await useTool(stage, 'picoclaw', 'handoff_respond', { handoff_id: id, body: 'Done.' });
      await settled();
      assert.equal(stateOf(thread(title)), 'resolved');
    }
  }));

  scenario('takes answers to old handoff ids, and tells the senders of repeats', ...upgraded(async (stage) => {
    const { agent, hex, iron, plane, thread, oldHandoff, settled } = stage;
    const repeat = agent.createDiscussion(plane, findingCalled('a new repeat', { finding_fingerprint: 'pruned and open' }));
    await settled();
    assert.deepEqual([repeat.comments, about(hex.offers, repeat)], [[], []]);

    for (const title of ['open', 'acknowledged', 'escalated', 'pruned and open', 'edited', 'made by a tool']) {
      const { handoff_id } = blockOf(repliesIn(thread(title))[0]);
      assert.equal(handoff_id, oldHandoff(title).id);
      const { body } = agent.comment(thread(title), `Fixed: ${title}.\n\n${block({ from: 'hexstrike-ai', message_type: 'response', handoff_id })}`);
      await settled();
      assert.equal(stateOf(thread(title)), 'resolved', title);
      assertHas(about(iron.told('handoff.responded'), thread(title)), [{ handoff_id, title, body }], title);
    }
    assertHas(about(iron.told('handoff.responded'), repeat), [{ joined: oldHandoff('pruned and open').id }], 'the new repeat');
    assert.equal(await stateOfHandoff(stage, oldHandoff('joined')), 'resolved');
    const told = (await emptyInbox(stage, 'picoclaw')).filter(({ type }) => type === 'handoff.responded');
    const response = thread('acknowledged').comments.at(-1);
    const data = { handoff_id: oldHandoff('joined').id, joined: oldHandoff('acknowledged').id, body: response.body, meta: blockOf(response) };
    assertHas(told, [{ data }], 'the old repeat');
  }));

  scenario('applies an early answer when its handoff arrives', ...upgraded(async (stage) => {
    const { deliveries, hex, iron, thread } = stage;
    const early = thread('early answer');
    const answer = early.comments[1];
    await deliverAll(stage, deliveries.filter(({ late, payload }) => late && payload.discussion.id === early.id));
    assert.deepEqual([stateOf(early), about(hex.offers, early)], ['resolved', []]);
    assertHas(about(iron.told('handoff.responded'), early), [{ body: answer.body, meta: blockOf(answer) }], 'the response');
  }));

  scenario('keeps parked work parked, and finishes it on a retry', ...upgraded(async (stage) => {
    const { hex, listed, thread, settled } = stage;
    const parked = [thread('parked effects'), thread('parked event')];
    await settled();
    assert.deepEqual(parked.flatMap((each) => [...each.comments, ...about(hex.offers, each)]), []);
    const { json } = commands(stage);
    assert.deepEqual(await json('outbox', 'retry', '--parked'), { retried: 2, dropped: 0 });
    await json('events', 'retry', `${listed.events.find(({ decision }) => decision?.outcome === 'parked').id}`);
    await settled();
    for (const each of parked) {
      assertHandedOff(each);
      assertHas(about(hex.offers, each), [{ body: each.body, meta: blockOf(each) }], each.title);
    }
  }));

  scenario('answers "duplicate" to every old delivery, and repeats nothing', ...upgraded(async (stage) => {
    await stage.settled();
    const count = async () => (await getAll(stage, 'events', 'events')).length;
    const before = [deeds(stage), await count()];
    for (const { guid, event, payload } of stage.deliveries.filter(({ late }) => !late)) {
      // GitHub repeats the delivery's id; anyone else who replays it can choose another.
      for (const id of [guid, undefined]) {
        const { json } = await stage.deliver({ guid: id, event, payload });
        assert.equal(json.status, 'duplicate', `${event}.${payload.action} in "${payload.discussion.title}"`);
      }
    }
    await stage.settled();
    assert.deepEqual([deeds(stage), await count()], before);
  }));

  scenario('knows the late echoes of old writes, and repeats nothing', ...upgraded(async (stage) => {
    await stage.settled();
    const before = [deeds(stage), await getAll(stage, 'handoffs', 'handoffs')];
    const echoes = stage.deliveries.filter(({ late, payload }) => late && payload.sender.login === ROUTER);
    assert.deepEqual(await deliverAll(stage, echoes), [202]);
    assert.deepEqual([deeds(stage), await getAll(stage, 'handoffs', 'handoffs')], before);
    const comments = echoes.filter(({ event }) => event === 'discussion_comment');
    assert.deepEqual(titlesOf(comments.map(({ payload }) => payload.discussion)), ['being sent and applied', 'late echoes', 'pruned with late echoes', 'uncertain']);
    const events = await getAll(stage, 'events', 'events');
    for (const { guid } of comments) assert.equal(events.find(({ delivery }) => delivery === guid).decision.outcome, 'echo');
  }));

  scenario('deletes a second copy of an old comment, by its marker', ...upgraded(async ({ github, thread, settled }) => {
    for (const title of ['open', 'pruned and open']) {
      const [first] = thread(title).comments;
      github.as(ROUTER).comment(thread(title), first.body);
      await settled();
      assert.deepEqual(thread(title).comments.map(({ id }) => id), [first.id]);
    }
  }));

  scenario('says why it cannot explain an old decision on a queue', ...upgraded(async (stage) => {
    const { id } = stage.listed.events.find(({ decision }) => decision?.handoffs?.[0].handoff_id === stage.oldHandoff('queued').id);
    assert.match((await get(stage, `events/${id}/explain`)).caveats.at(-1), /from before version 0.2.0/);
  }));

  const deleteTwo = (stage) => sql(stage, `UPDATE posts SET data = '{"deleted":true}' WHERE comment_id <> 0 AND thread_id IN (SELECT id FROM threads WHERE title = 'queued in a comment');
    UPDATE events SET kind = 'discussion.deleted' WHERE kind = 'discussion.created' AND thread_id IN (SELECT id FROM threads WHERE title = 'plain')`);

  scenario('keeps no text of posts that were deleted before', ...upgraded(async (stage) => {
    const kept = (title) => sql(stage, `SELECT post FROM texts JOIN threads ON id = thread_id WHERE title = '${title}'`).map(({ post }) => post);
    assert.ok(kept('renamed').includes('opening') && kept('queued in a comment').includes('opening'));
    assert.ok(!kept('queued in a comment').includes(`comment:${stage.thread('queued in a comment').comments[0].id}`));
    assert.deepEqual(kept('plain'), []);
  }, deleteTwo));

  const TRUST = { 'plain': true, 'pruned and plain': true, 'renamed': true, 'changed by a stranger': false, 'opened by a stranger': false };

  scenario('lets a comment borrow an old title only if that was trusted', ...upgraded(async ({ agent, hex, thread, settled }) => {
    for (const [title, trusted] of Object.entries(TRUST)) {
      const { body } = agent.comment(thread(title), findingCalled(`a comment in ${title}`, { text: 'Its own first line' }).body);
      await settled();
      assertHas(about(hex.offers, thread(title)), [{ body, findings: [{ title: trusted ? title : 'Its own first line' }] }], title);
    }
  }));

  scenario('hands an old post off by a label, with the trust that it had', ...upgraded(async ({ hex, maintainer, thread, settled }) => {
    // Nothing is left of a pruned post to compare with, so a stranger may have changed it unseen.
    for (const [title, trusted] of Object.entries({ ...TRUST, 'pruned and plain': false })) {
      maintainer.label(thread(title), 'handoff:hexstrike-ai');
      await settled();
      assertHas(about(hex.offers, thread(title)), [{ title, body: textOf(title), trusted }], title);
    }
  }));

  scenario('knows which agent wrote through a tool', ...upgraded(async (stage) => {
    const made = stage.thread('made by a tool');
    const where = { ...PLANE, number: made.number };
    const { discussion } = await useTool(stage, 'picoclaw', 'github_discussion_get', where);
    assert.deepEqual([discussion.from, ...discussion.comments.map(({ from }) => from)], ['ironclaw', 'rj-router', 'hexstrike-ai']);
    const update = { ...where, title: 'renamed by a tool' };
    assert.match(await useTool(stage, 'hexstrike-ai', 'github_discussion_update', update, 'refusal'), /github_discussion_create/);
    await useTool(stage, 'ironclaw', 'github_discussion_update', update);
    await stage.settled();
    assert.deepEqual([made.title, made.comments.length], [update.title, 2]);
  }));

  scenario('routes new work, and an edit of an old post hands nothing off again', ...upgraded(async (stage) => {
    const { agent, hex, thread, settled } = stage;
    const fresh = await assertRoutes(stage);
    agent.comment(fresh, responseSaying('Done.'));
    await settled();
    assert.equal(stateOf(fresh), 'resolved');
    for (const title of ['open', 'edited', 'pruned and open', 'pruned and resolved']) {
      const standing = () => [labelNames(thread(title)), thread(title).comments.length, about(hex.offers, thread(title))];
      const before = standing();
      agent.editDiscussion(thread(title), { body: `One more line.\n\n${thread(title).body}` });
      await settled();
      assert.deepEqual(standing(), before, title);
    }
  }));
});
