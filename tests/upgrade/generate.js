// Makes the folder format-1: a store full of unfinished work, as the released program leaves it when it is killed.
// scenarios/upgrade.test.js starts from it. Run this only to add a case, and only with the program of commit 0dfe9db:
//
//   git worktree add ../released 0dfe9db
//   (cd ../released && ./bootstrap && ./configure && make)
//   RJ_ROUTER=../released/rj-router tests/run-node upgrade/generate.js
//
// Each thread's title says which case it is.
import assert from 'node:assert/strict';
import { PLANE } from '../support/mcp.js';
import { sql } from '../support/operator.js';
import { block, responseSaying } from '../support/posts.js';
import { holdEchoes, isComment } from '../support/replies.js';
import { Stage } from '../support/stage.js';
import { withTeam } from '../support/team.js';
import { findingCalled, FOR_PICOCLAW, listEverything, teamWith, textOf, TOKEN_FILES, useTool } from './setup.js';
import { save } from './snapshot.js';

const NEVER = new Promise(() => {});

const open = ({ agent, plane }, title, meta) => agent.createDiscussion(plane, findingCalled(title, meta));
const openPlain = ({ plane }, author, title) => author.createDiscussion(plane, { title, body: textOf(title) });
const offerOf = ({ hex }, title) => hex.offers.find((offer) => offer.title === title);
const has = (stage, rows) => sql(stage, `SELECT 1 FROM ${rows}`).length > 0;
const until = (stage, rows) => stage.router.waitFor(() => has(stage, rows), rows);

async function post(stage, title, meta) {
  const thread = open(stage, title, meta);
  await stage.settled();
  return thread;
}

async function withoutEchoes(stage, work) {
  const undo = holdEchoes(stage.github);
  await work();
  undo();
}

async function restart({ reconfigure, router }, settings) {
  reconfigure(teamWith(settings));
  await router.restart();
}

async function prunedWork(stage) {
  const { hex, maintainer, settled } = stage;
  await post(stage, 'pruned and resolved');
  hex.respond(offerOf(stage, 'pruned and resolved'), 'Rotated long ago.');
  await post(stage, 'pruned and open');
  await post(stage, 'pruned with an unread offer', FOR_PICOCLAW);
  await post(stage, 'pruned and queued', FOR_PICOCLAW);
  await withoutEchoes(stage, () => post(stage, 'pruned with late echoes'));
  openPlain(stage, maintainer, 'pruned and plain');
  await settled();
  await restart(stage, { store: { retention: '1ms' } });
  const texts = ['events WHERE data IS NOT NULL', 'handoffs WHERE kept_since IS NOT NULL', 'outbox WHERE ended_at IS NOT NULL AND text IS NOT NULL'];
  await stage.router.waitFor(() => !texts.some((rows) => has(stage, rows)));
  await restart(stage);
}

async function handoffsInEachState(stage) {
  const { agent, hex, maintainer, settled } = stage;
  for (const title of ['open', 'acknowledged', 'resolved', 'escalated', 'answer undecided']) await post(stage, title);
  hex.acknowledge(offerOf(stage, 'acknowledged'));
  hex.respond(offerOf(stage, 'resolved'), textOf('the response'), { note: 'the response' });
  hex.respond(offerOf(stage, 'escalated'), 'This needs a person.', { message_type: 'escalate' });
  await post(stage, 'joined', { from: 'picoclaw', finding_fingerprint: 'acknowledged' });
  await post(stage, 'queued', FOR_PICOCLAW);
  maintainer.close(await post(stage, 'cancelled'));
  agent.comment(openPlain(stage, maintainer, 'queued in a comment'), findingCalled('the comment', FOR_PICOCLAW).body);
  await settled();
  await withoutEchoes(stage, () => post(stage, 'late echoes'));
}

async function earlyAnswer(stage) {
  const { agent, github, maintainer } = stage;
  const thread = openPlain(stage, maintainer, 'early answer');
  const undo = github.webhooks.hold();
  agent.comment(thread, findingCalled('the overtaken comment').body);
  undo();
  agent.comment(thread, responseSaying(textOf('the early answer')));
  await stage.settled();
}

async function toolWrites(stage) {
  await useTool(stage, 'ironclaw', 'github_discussion_create', { ...PLANE, category: 'General', ...findingCalled('made by a tool') });
  await stage.settled();
  await useTool(stage, 'hexstrike-ai', 'handoff_acknowledge', { handoff_id: offerOf(stage, 'made by a tool').handoff_id, body: 'Taken.' });
  await stage.settled();
}

async function edits(stage) {
  const { agent, maintainer, stranger } = stage;
  agent.editDiscussion(await post(stage, 'edited'), findingCalled('edited', { text: textOf('the edit') }));
  openPlain(stage, maintainer, 'plain');
  maintainer.editDiscussion(openPlain(stage, maintainer, 'first name'), { title: 'renamed', body: textOf('renamed') });
  stranger.editDiscussion(openPlain(stage, maintainer, 'honest name'), { title: 'changed by a stranger', body: textOf('changed by a stranger') });
  openPlain(stage, stranger, 'opened by a stranger');
  await stage.settled();
}

async function parkedWork(stage) {
  const { github, hex } = stage;
  github.faults.inject('refuse-mutation', { when: isComment, mutation: 'addDiscussionComment', type: 'FORBIDDEN', message: 'Not allowed' });
  hex.gate = () => ({ status: 410 });
  await post(stage, 'parked effects');
  hex.gate = () => undefined;
  sql(stage, "CREATE TRIGGER refusal BEFORE INSERT ON threads BEGIN SELECT raise(ABORT, 'no'); END");
  await post(stage, 'parked event');
  sql(stage, 'DROP TRIGGER refusal');
}

/** Two requests that hang take up all of `concurrency`, so what follows them is not sent. */
async function effectsUnderWay(stage) {
  const { github, hex, router } = stage;
  await restart(stage, { github: { concurrency: 2, read_lag: '15s' } });
  await post(stage, 'sent in full');
  holdEchoes(github);
  hex.gate = ({ body }) => (body.includes('being sent') ? NEVER : { status: 503 });
  for (const [title, name] of [['uncertain', 'drop-after'], ['being sent and applied', 'hang-after'], ['being sent', 'hang-before']]) {
    const fault = github.faults.inject(name, { when: isComment });
    open(stage, title);
    await router.waitFor(() => fault.hits > 0);
    await until(stage, "outbox WHERE kind = 'comment' AND state = 'waiting' AND uncertain");
  }
  await until(stage, `threads WHERE id = ${open(stage, 'unsent').id}`);
}

/** The router decides an event as soon as it is stored, so a trigger hides the new ones from it. */
async function undecidedEvents(stage) {
  const { agent, hex, github, router } = stage;
  sql(stage, `CREATE TABLE hidden (event_id); CREATE TRIGGER hiding BEFORE INSERT ON undecided
    BEGIN INSERT INTO hidden VALUES (new.event_id); SELECT raise(IGNORE); END`);
  hex.respond(offerOf(stage, 'answer undecided'), textOf('the undecided response'), { note: 'the undecided response' });
  const unknown = open(stage, 'undecided');
  agent.comment(unknown, `On it.\n\n${block({ from: 'hexstrike-ai', message_type: 'acknowledge' })}`);
  await router.waitFor(() => github.webhooks.idle);
  return () => sql(stage, 'DROP TRIGGER hiding; INSERT INTO undecided (event_id) SELECT event_id FROM hidden; DROP TABLE hidden');
}

function assertComplete(stage) {
  const wanted = [
    'rj_router WHERE format_version = 1',
    ...['queued', 'open', 'acknowledged', 'joined', 'resolved', 'escalated', 'cancelled'].map((state) => `handoffs WHERE state = '${state}'`),
    ...['ready', 'waiting', 'sending', 'parked'].map((state) => `outbox WHERE kind = 'comment' AND state = '${state}'`),
    ...["IN ('ready', 'waiting')", "= 'sending'", "= 'parked'"].map((state) => `outbox WHERE kind = 'push' AND state ${state}`),
    "outbox WHERE kind = 'inbox' AND ended_at IS NULL",
    "threads WHERE data LIKE '%the early answer%'",
    "rulings WHERE outcome = 'parked'",
    'undecided JOIN events ON id = event_id WHERE thread_id NOT IN (SELECT id FROM threads)',
    'undecided JOIN events ON id = event_id WHERE thread_id IN (SELECT id FROM threads)',
    'events WHERE data IS NULL',
  ];
  assert.deepEqual(wanted.filter((rows) => !has(stage, rows)), [], 'the store lacks these rows');
}

async function generate(stage) {
  for (const step of [prunedWork, handoffsInEachState, earlyAnswer, toolWrites, edits, parkedWork, effectsUnderWay]) await step(stage);
  const reveal = await undecidedEvents(stage);
  const listed = await listEverything(stage);
  await stage.router.kill();
  reveal();
  assertComplete(stage);
  const unsent = sql(stage, "SELECT kind, agent, state, text FROM outbox WHERE kind IN ('push', 'inbox') AND ended_at IS NULL");
  save(stage, { ...listed, notices: unsent.map(({ text, ...effect }) => ({ ...effect, notice: JSON.parse(text) })) });
}

const bare = await Stage.create({ engine: 'sqlite', ...TOKEN_FILES });
try {
  await withTeam(teamWith(), generate)(bare);
} finally {
  await bare.close();
}
