import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { SampleAgent } from '../support/agent.js';
import { assertHandedOff } from '../support/expect.js';
import { commands, post, sql } from '../support/operator.js';
import { AGENT_LOGIN, finding, LEAKED_TOKEN } from '../support/posts.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

const ids = (items) => items.map(({ id }) => id);

/** Adds rows 1001 and up to a table. `i` counts them. */
const fill = (stage, count, insert) => sql(stage, `
  WITH RECURSIVE n (i) AS (SELECT 1001 UNION ALL SELECT i + 1 FROM n WHERE i < ${1000 + count}) ${insert} FROM n`);

scenarios('outbox', () => {
  scenario('names the cause and the fix, and retries or drops one or all', async (stage) => {
    const { text, json, fails } = commands(stage);
    stage.plane.installation.permissions.issues = 'read';
    const threads = [await post(stage, 'one'), await post(stage, 'two'), await post(stage, 'three')];
    const { effects } = await json('outbox', '--state', 'parked');
    assert.deepEqual(effects.map(({ kind, thread }) => `${kind} ${thread}`), [3, 2, 1].map((n) => `labels acme/plane#${n}`));
    assert.match(await text('outbox'), /^Cause: .*Issues: write.*\nFix: +check/m);
    assert.match(await text('outbox', 'show', `${effects[0].id}`), /^Fix +check[^]*^Add +.*state:open/m);
    assert.match(await text('status'), /3 effects are parked; see 'rj-router outbox --state parked'/);
    const [comment] = (await json('outbox', '--state', 'all', '--kind', 'comment', '--thread', 'acme/plane#2')).effects;
    assert.deepEqual([comment.state, comment.thread], ['done', 'acme/plane#2']);
    await fails(['outbox', 'retry', `${comment.id}`], 1, /is done; only a parked one/);
    await fails(['outbox', 'drop', `${comment.id}`], 1, /is done/);

    stage.plane.installation.permissions.issues = 'write';
    assert.equal((await json('outbox', 'drop', `${effects[0].id}`)).state, 'dropped');
    await text('outbox', 'retry', `${effects[1].id}`);
    assert.deepEqual(await json('outbox', 'retry', '--parked', '--repository', 'acme/other'), { retried: 0, dropped: 0 });
    assert.equal(await text('outbox', 'retry', '--parked'), '1 retried, 0 dropped.\n');
    await stage.settled();
    threads.slice(0, 2).forEach((thread) => assertHandedOff(thread));
    assert.deepEqual(labelNames(threads[2]), []);
  });

  scenario('a move is retried at once when its category has been created', async (stage) => {
    const { categories } = stage.plane;
    const [category] = categories.splice(categories.findIndex(({ name }) => name === 'Security Advisories'), 1);
    const thread = await post(stage, 'one');
    categories.push(category);
    assert.deepEqual(await commands(stage).json('outbox', 'retry', '--parked'), { retried: 1, dropped: 0 });
    await stage.settled();
    assertHandedOff(thread);
  });

  scenario('a move is parked if its category has been deleted since it was used', async (stage) => {
    const { categories } = stage.plane;
    await post(stage, 'One');
    const [{ nodeId }] = categories.splice(categories.findIndex(({ name }) => name === 'Security Advisories'), 1);
    stage.github.world.nodes.delete(nodeId);
    await post(stage, 'Two');
    const { effects } = await commands(stage).json('outbox', '--state', 'parked');
    assert.deepEqual(effects.map(({ kind }) => kind), ['move']);
    assert.match(effects[0].cause, /has no discussion category/);
  });

  scenario('a retried comment that already stands is not posted again', async (stage) => {
    stage.github.webhooks.hold(({ event }) => event === 'discussion_comment');
    const thread = await post(stage, 'one');
    sql(stage, `UPDATE outbox SET state = 'parked', ended_at = NULL, uncertain = 0, comment_id = NULL WHERE kind = 'comment'`);
    assert.deepEqual(await commands(stage).json('outbox', 'retry', '--parked'), { retried: 1, dropped: 0 });
    await stage.settled();
    assertHandedOff(thread);
  });

  scenario('an offer is retried only while it is current', UNSTARTED, async (stage) => {
    const hex = await SampleAgent.start(stage, 'hexstrike-ai');
    try {
      const push = { url: `${hex.origin}/push`, secret_file: stage.write('push.secret', hex.secret) };
      const agents = [{ name: 'ironclaw', logins: [AGENT_LOGIN] }, { name: hex.name, logins: [AGENT_LOGIN], push }];
      stage.configure({ settings: { agents } });
      hex.gate = () => ({ status: 410 });
      await stage.router.start();
      for (const title of ['cancelled', 'set aside', 'current']) await post(stage, title);
      hex.gate = () => undefined;
      const { json, fails } = commands(stage);
      const [current, , cancelled] = (await json('outbox', '--agent', hex.name)).effects;
      await json('handoffs', 'cancel', cancelled.offer);
      await fails(['outbox', 'retry', `${cancelled.id}`], 1, /is dropped/);
      sql(stage, `UPDATE handoffs SET state = 'escalated' WHERE serial = 2`);
      assert.deepEqual(await json('outbox', 'retry', '--parked'), { retried: 1, dropped: 1 });
      await stage.settled();
      assert.deepEqual(hex.offers.map((offer) => offer.handoff_id), [current.offer]);
    } finally {
      await hex.stop();
    }
  });

  scenario('an order about all that is parked covers many pages, and no more than was asked', async (stage) => {
    fill(stage, 330, `INSERT INTO outbox (id, thread_id, kind, key, lane, state, priority, created_at)
      SELECT i, i, CASE i % 3 WHEN 0 THEN 'move' ELSE 'close' END, 'key', 'github:acme', 'parked', 0, 1`);
    for (const body of ['{"kinds": "move"}', '{"kind": 1}']) {
      assert.equal((await stage.admin('/api/v1/outbox/drop', { method: 'POST', body })).status, 400);
    }
    const { json } = commands(stage);
    assert.deepEqual(await json('outbox', 'drop', '--parked', '--kind', 'close'), { retried: 0, dropped: 220 });
    assert.equal((await json('outbox', '--limit', '1000')).effects.length, 110);
  });
});

scenarios('events', () => {
  scenario('shows what came in, redacted, and why it was or was not routed', async (stage) => {
    const { text, json, fails } = commands(stage);
    await post(stage, 'Routed', { text: `It is ${LEAKED_TOKEN}.` });
    stage.stranger.createDiscussion(stage.plane, finding());
    await stage.settled();
    const [strange, routed] = (await json('events', '--kind', 'discussion.created')).events;
    for (const [filter, expected] of [
      [['--outcome', 'routed'], [routed]],
      [['--sender', 'STRANGER'], [strange]],
      [['--search', 'TRANG'], [strange]],
      [['--search', routed.delivery.slice(4, 20)], [routed]],
      [['--search', '%'], []],
      [['--search', 'ROUTED', '--kind', 'discussion.created'], [routed]],
      [['--thread', 'acme/plane#1', '--outcome', 'routed'], [routed]],
      [['--repository', 'acme/plan'], []],
      [['--outcome', 'undecided'], []],
    ]) assert.deepEqual(ids((await json('events', ...filter)).events), ids(expected), filter.join(' '));
    const shown = await text('events', 'show', `${routed.id}`);
    assert.match(shown, /\| It is [^]*decision: routed; rules: credentials[^]*comment: done/);
    assert.doesNotMatch(shown, /a1B2/);
    assert.match(await text('events', 'show', `${strange.id}`), /\(untrusted\)[^]*decision: \w+; \w/);
    assert.match(await text('events'), /discussion.created +acme\/plane#1 .* routed/);
    await fails(['events', 'retry', `${routed.id}`], 1, /not parked; its outcome is "routed"/);
    await fails(['events', 'show', 'x'], 1, /there is no event x/);
    await fails(['events', '--outcome', 'lost'], 1, /outcome must be one of/);
    await fails(['outbox', '--agent', 'picoclow'], 1, /did you mean "picoclaw"/);
    await fails(['outbox', 'drop'], 2, /takes an effect's id/);
    await fails(['outbox', 'drop', '1', '--parked'], 2, /in place of an id/);
  });

  scenario('pages lose and repeat nothing, however rare a match', async (stage) => {
    fill(stage, 12_000, `INSERT INTO events (id, thread_id, received_at, source, kind, thread, sender)
      SELECT i, i, 1, 'webhook', 'discussion.created', 'acme/plane#' || i, CASE i % 6000 WHEN 1001 THEN 'rare' ELSE 'usual' END`);
    const { json } = commands(stage);
    // Three letters are too few for the index.
    const page = (await stage.admin('/api/v1/events?search=rar')).json;
    assert.deepEqual([page.events, page.next], [[], '8001']);
    assert.deepEqual(ids((await json('events', '--search', 'rare')).events), [7001, 1001]);
    assert.deepEqual(ids((await json('events', '--limit', '500')).events), Array.from({ length: 500 }, (_, i) => 13_000 - i));
  });

  scenario('a search passes over what its index rules out, and follows a new title', async (stage) => {
    const { admin, agent, router, settled } = stage;
    const thread = await post(stage, 'Première clé');
    fill(stage, 12_000, `INSERT INTO events (id, thread_id, received_at, source, kind, thread, sender, delivery)
      SELECT i, 0, 1, 'webhook', 'discussion.created', 'acme/bulk#' || i, CASE i WHEN 2048 THEN 'Rarely' ELSE 'usual' END, 'guid-' || i`);
    const indexed = async () => {
      await router.stop();
      await router.start();
      await router.waitFor(() => sql(stage, 'SELECT block FROM search_index WHERE bits IS NOT NULL').length === 12);
    };
    const firstPage = async (query) => {
      const { events, next } = (await admin(`/api/v1/events?${new URLSearchParams(query)}`)).json;
      assert.equal(next, undefined, query);
      return ids(events);
    };
    await indexed();
    for (const [query, found] of [['search=nowhere', []], ['search=RARE', [2048]], ['sender=rarely', [2048]], ['search=guid-2047', [2047]],
      ['search=bulk#13000', [13_000]], ['repository=acme/none', []], ['search=PREMIÈRE&outcome=routed', [1]]]) {
      assert.deepEqual(await firstPage(query), found, query);
    }

    agent.editDiscussion(thread, { title: 'Second key' });
    await settled();
    assert.ok((await firstPage('search=second key')).includes(1));
    await indexed();
    assert.ok((await firstPage('search=second key')).includes(1));
    assert.deepEqual(await firstPage('search=première'), []);
  });
});
