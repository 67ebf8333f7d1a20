import assert from 'node:assert/strict';
import { CHAT_KEY, withChat } from '../support/chat.js';
import { commands } from '../support/operator.js';
import { block, finding, LEAKED_TOKEN } from '../support/posts.js';
import { scenario, UNSTARTED } from '../support/scenario.js';

const chatScenario = (name, body) => scenario(name, UNSTARTED, withChat({}, body));

/** Hands a finding off, and has its agent ask for a person. Resolves to that comment. */
async function ask({ agent, plane, router }, title, words = 'May I change the schema?') {
  const thread = agent.createDiscussion(plane, finding({ title, finding_fingerprint: `f${plane.discussions.length}`, to: 'hexstrike-ai' }));
  await router.waitFor(() => thread.comments.length);
  return agent.comment(thread, `${words}\n\n${block({ from: 'hexstrike-ai', message_type: 'escalate' })}`);
}

chatScenario('a message has the reason, the question and a link, and its quotations are inert', async (stage) => {
  const active = '`<!channel>` <@U1> <users/all> @here &#64;all <https://a.example|GitHub> [GitHub](https://a.example) `\n\n# Big';
  await ask(stage, 'Keys & `locks` <!here>', `May I? ${active} <!-- unseen --> ${LEAKED_TOKEN} ${stage.url} ${CHAT_KEY}`);
  const text = await stage.message(1);
  const [{ body, headers }] = stage.chat.requests;
  assert.deepEqual(Object.keys(JSON.parse(body)), ['text']);
  assert.match(headers['content-type'], /^application\/json/);
  const [head, reason, question, link, ...rest] = text.split('\n');
  assert.equal(head, "A person is needed in `acme/plane#1`: `Keys & 'locks' ‹!here›`");
  assert.match(reason, /^Reason: `[^`]*hexstrike-ai[^`]*`$/);
  assert.match(question, /^`hexstrike-ai` says: `May I\? '‹!channel›' ‹＠U1› [^`]* # Big [^`]*`$/);
  assert.match(link, /^https:\S+\/acme\/plane\/discussions\/1#discussioncomment-\d+$/);
  assert.deepEqual(rest, []);
  assert.doesNotMatch(head + reason + question, /[<>@]|&#|\]\(|:\/\/|unseen|rj-meta/);
  for (const secret of [LEAKED_TOKEN, CHAT_KEY]) assert.ok(!text.includes(secret));
  await stage.settled();
  assert.match((await stage.admin('/metrics')).text, /pushes_total\{agent="escalation.chat",result="delivered"\} 1$/m);
});

chatScenario('a burst is folded into one message of bounded length, which says where the rest are', async (stage) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  stage.chat.gate = () => held;
  await ask(stage, 'First');
  await stage.message(1);
  await Promise.all(Array.from({ length: 9 }, (_, i) => ask(stage, `Burst ${i}`, 'Why? '.repeat(200))));
  const { json, titles } = commands(stage);
  await stage.router.waitFor(async () => (await titles('--state', 'escalated')).length === 10);
  release();
  await stage.settled();
  const text = await stage.message(2);
  const shown = text.match(/Burst \d/g);
  assert.ok(text.length <= 4000 && shown.length > 1 && !text.includes('First'), text);
  assert.equal(new Set(shown).size + Number(text.match(/And (\d+) more.*handoffs --state escalated/)[1]), 9);
  assert.equal(stage.chat.requests.length, 2);
  const { effects } = await json('outbox', '--state', 'all', '--kind', 'chat');
  assert.deepEqual(effects.map(({ lane, state }) => `${lane} ${state}`), Array(10).fill('chat done'));
});

chatScenario('retry-after holds the lane, and a message that waits outlasts a restart', async (stage) => {
  stage.chat.gate = () => (stage.chat.requests.length === 1 ? { status: 429, headers: { 'retry-after': '2' } } : undefined);
  await ask(stage, 'Held');
  await stage.router.waitFor(() => stage.router.logged({ event: 'lane_waits', lane: 'chat', wait: '2s' })[0]);
  await stage.router.restart();
  assert.equal(await stage.message(2), await stage.message(1));
  assert.ok(stage.chat.requests[1].time - stage.chat.requests[0].time >= 1900);
});

chatScenario('a revoked webhook parks the message until a reload brings a new one, and the URL shows nowhere', async (stage) => {
  const { chat, router } = stage;
  const { text, json } = commands(stage);
  chat.gate = ({ path }) => (path.includes(CHAT_KEY) ? { status: 404, body: 'no_service' } : undefined);
  const doctor = (await stage.run('doctor')).stdout;
  assert.match(doctor, /the escalation's chat: \S+ takes connections/);
  assert.deepEqual(chat.requests, []);
  await ask(stage, 'Parked');
  await stage.settled();
  const [{ id, cause, fix }] = (await json('outbox', '--state', 'parked')).effects;
  assert.equal(cause, 'the receiver answered 404 (no_service)');
  assert.match(fix, /new URL in escalation\.chat/);
  const shown = [doctor, await text('status'), await text('outbox', 'show', `${id}`), (await stage.run('check')).stdout, ...router.lines];
  assert.ok(!shown.join().includes(CHAT_KEY));

  stage.write('chat.url', `${chat.origin}/hooks/new`);
  router.signal('SIGHUP');
  await router.waitFor(() => router.logged({ event: 'reloaded' })[0]);
  await text('outbox', 'retry', `${id}`);
  assert.match(await stage.message(2), /Parked/);
  assert.equal(chat.requests[1].path, '/hooks/new');

  stage.write('chat.url', `hooks.example/${CHAT_KEY}`);
  const { status, stdout, stderr } = await stage.run('check');
  assert.notEqual(status, 0);
  assert.match(stdout + stderr, /must start with https/);
  assert.ok(!(stdout + stderr).includes(CHAT_KEY));
});
