import assert from 'node:assert/strict';
import { readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { isGraphql } from '../github/faults.js';
import { labelNames } from '../github/index.js';
import { newPushSecret } from '../support/agent.js';
import { LEAKED_TOKEN } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf, team } from '../support/team.js';

const ids = ({ requests }) => requests.map(({ headers }) => headers['webhook-id']);
const never = () => new Promise(() => {});

scenarios('Pushes', () => {
  scenario('a retry has the same id and body', ...team({}, async ({ post, hex, settled }) => {
    const refusals = [{ status: 500 }, { status: 404 }, { status: 307, headers: { location: `${hex.origin}/elsewhere` } }];
    hex.gate = () => refusals.shift();
    post();
    await hex.offered();
    await settled();
    assert.deepEqual(hex.requests.map(({ path }) => path), Array(4).fill('/push'));
    assert.equal(new Set(ids(hex)).size, 1);
    assert.equal(new Set(hex.requests.map(({ body }) => body)).size, 1);
  }));

  const quick = { outbox: { retry_min: '40ms', retry_max: '160ms' } };
  scenario('retries back off to retry_max, each up to a quarter early', ...team(quick, async ({ post, hex, router, settled }) => {
    const ceilings = [40, 80, ...Array(6).fill(160)];
    hex.gate = () => (hex.requests.length <= ceilings.length ? { status: 500 } : undefined);
    post();
    await hex.offered();
    await settled();
    const waits = router.logged({ kind: 'push', state: 'waiting' }).map((line) => Number(/^(\d+)ms$/.exec(line.retry_in)[1]));
    assert.equal(waits.length, ceilings.length);
    assert.ok(waits.every((wait, i) => wait >= 0.75 * ceilings[i] && wait <= ceilings[i]), `${waits}`);
    // Six draws from 40 values are all alike once in 100 million runs.
    assert.ok(new Set(waits.slice(2)).size > 1, `no jitter in ${waits}`);
  }));

  scenario('one to loopback goes past the proxy of the environment', ...team({}, async ({ post, hex, pico, router, settled }) => {
    const proxy = { http_proxy: pico.origin, all_proxy: pico.origin, no_proxy: '', NO_PROXY: '' };
    await router.restart({ env: proxy });
    const thread = post();
    await router.waitFor(() => hex.offers.length + pico.requests.length > 0);
    assert.deepEqual(pico.requests, []);
    await settled();
    assert.deepEqual([hex.offers.length, stateOf(thread), pico.requests], [1, 'open', []]);
  }));

  scenario('retry-after is heeded', ...team({}, async ({ post, hex }) => {
    hex.gate = () => (hex.requests.length === 1 ? { status: 503, headers: { 'retry-after': '1' } } : undefined);
    post();
    await hex.offered();
    assert.ok(hex.requests[1].time - hex.requests[0].time >= 990);
  }));

  for (const status of [410, 413]) {
    scenario(`${status} parks the notice, and only that one`, ...team({}, async ({ post, hex, router, settled }) => {
      hex.gate = () => (hex.requests.length === 1 ? { status } : undefined);
      for (const title of ['First', 'Second']) {
        post({ title });
        await settled();
      }
      assert.deepEqual([hex.requests.length, hex.offers.map(({ title }) => title)], [2, ['Second']]);
      assert.equal(router.logged({ kind: 'push', state: 'parked', cause: `the receiver answered ${status}` }).length, 1);
    }));
  }

  scenario('one that was under way in a crash is sent again', ...team({}, async ({ post, hex, router }) => {
    hex.gate = () => (hex.requests.length === 1 ? never() : undefined);
    post();
    await router.waitFor(() => hex.requests.length === 1);
    await router.kill();
    await router.start();
    await hex.offered();
    assert.deepEqual(ids(hex), Array(2).fill(hex.notices[0].id));
  }));

  scenario('each secret of a rotation signs', ...team({}, async ({ post, hex, write, reconfigure, router }) => {
    const next = newPushSecret();
    const files = [write('new.secret', next), write('old.secret', hex.secret), write('plain.secret', 'just some plain words as a key\n')];
    reconfigure({ hex: { push: { url: `${hex.origin}/push`, secret_file: files } } });
    await router.restart();
    post();
    await hex.offered();
    const [{ body, headers }] = hex.requests;
    for (const secret of [next, btoa('just some plain words as a key')]) assert.deepEqual(new Webhook(secret).verify(body, headers), hex.notices[0]);
    assert.throws(() => new Webhook(newPushSecret()).verify(body, headers), /No matching signature/);
  }));

  scenario('an offer that is cancelled before it arrives is withdrawn', ...team({}, async ({ post, hex, maintainer, router, settled }) => {
    hex.gate = ({ body }) => (JSON.parse(body).type === 'handoff.offered' ? { status: 503 } : undefined);
    const thread = post();
    await router.waitFor(() => hex.requests.length > 0);
    maintainer.close(thread);
    await settled();
    assert.deepEqual(hex.notices.map(({ type }) => type), ['handoff.cancelled']);
    assert.equal(JSON.parse(hex.requests.at(-1).body).type, 'handoff.cancelled');
  }));

  scenario('a dead and a hanging agent delay no other', ...team({ outbox: { push_concurrency: 2, push_timeout: '1h' } }, async (stage) => {
    const { post, hex, iron, pico, router, reaches } = stage;
    await iron.stop();
    hex.gate = never;
    for (const title of ['a', 'b', 'c']) {
      post({ title });
      post({ title, from: 'picoclaw', to: 'ironclaw' });
    }
    await router.waitFor(() => hex.requests.length === 2 && router.logged({ agent: 'ironclaw', state: 'waiting' }).length > 0);
    const thread = post({ to: 'picoclaw' });
    pico.respond(await pico.offered());
    await reaches(thread, 'resolved');
    assert.equal(hex.requests.length, 2);
  }));

  scenario('none waits for GitHub', ...team({}, async ({ github, post, hex, iron, reaches }) => {
    const outage = github.faults.inject('error-before', { times: Infinity });
    hex.onOffer = (offer) => hex.respond(offer);
    const thread = post();
    await iron.hears('handoff.responded');
    assert.deepEqual(labelNames(thread), []);
    outage.remove();
    await reaches(thread, 'resolved');
  }));

  scenario('credentials in a post are not passed on', ...team({}, async ({ post, hex }) => {
    post({ title: `Leak of ${LEAKED_TOKEN}`, text: `It is ${LEAKED_TOKEN}.`, note: LEAKED_TOKEN });
    assert.equal((await hex.offered()).meta.note, '[REDACTED]');
    assert.ok(!hex.requests[0].body.includes(LEAKED_TOKEN));
  }));
});

scenarios('Dispatches', () => {
  const options = { hex: { push: undefined, dispatch: 'tools/hexstrike' } };

  scenario('the notice is the payload, trimmed if it must be', ...team(options, async ({ github, post, settled }) => {
    const { dispatches } = github.addRepository('tools/hexstrike');
    for (const [title, text] of [['Small', 'Short.'], ['Big', '語 '.repeat(30_000)]]) {
      post({ title, text });
      await settled();
    }
    assert.deepEqual(dispatches.map(({ type, payload: { data } }) => [type, data.title, 'body' in data, data.truncated]), [
      ['handoff.offered', 'Small', true, undefined], ['handoff.offered', 'Big', false, ['body']],
    ]);
    assert.match(dispatches[1].payload.data.respond_with, /"response"/);
  }));

  scenario('a missing permission is named', ...team(options, async ({ github, post, router, reaches }) => {
    const home = github.addRepository('tools/hexstrike');
    home.installation.permissions.contents = 'read';
    await reaches(post(), 'open');
    await router.waitFor(() => router.lines.some((line) => /"warning".*Contents: write/.test(line)));
    assert.deepEqual(home.dispatches, []);
  }));

  for (const dispatch of ['acme/missing', 'uninstalled/agent']) {
    scenario(`one to ${dispatch} holds up no label, and its work falls back`, ...team({
      hex: { push: undefined, dispatch, acknowledge_within: '500ms', attempts: 1, fallback: ['picoclaw'] },
    }, async ({ post, pico, reaches }) => {
      const thread = post();
      pico.respond(await pico.offered());
      await reaches(thread, 'resolved');
    }));
  }

  scenario('one that GitHub fails is sent again', ...team(options, async ({ github, post, settled }) => {
    const { dispatches } = github.addRepository('tools/hexstrike');
    const outage = github.faults.inject('error-before', { times: 2, when: ({ kind }) => kind === 'dispatch' });
    post();
    await settled();
    assert.deepEqual([outage.hits, dispatches.length], [2, 1]);
  }));
});

scenarios('Triggers', () => {
  const options = ({ hex }) => ({ hex: { push: undefined, trigger: `${hex.origin}/run` } });

  scenario('an empty POST follows the labels, and a bare block answers', ...team(options, async (stage) => {
    const { github, post, agent, hex, iron, router, settled } = stage;
    const outage = github.faults.inject('error-before', { times: 3, when: isGraphql });
    const thread = post();
    const seen = [];
    hex.gate = () => void seen.push(labelNames(thread).includes('handoff:hexstrike-ai'));
    await router.waitFor(() => hex.requests.length > 0);
    agent.comment(thread, '<!-- rj-meta {"from":"hexstrike-ai","message_type":"response"} -->');
    await settled();
    assert.deepEqual([outage.hits, seen, stateOf(thread)], [3, [true], 'resolved']);
    assert.deepEqual(hex.requests.map(({ method, path, body }) => [method, path, body]), [['POST', '/run', '']]);
    assert.equal(iron.told('handoff.responded').length, 1);
  }));

  scenario('labels that are parked do not hold it back', ...team(options, async ({ plane, post, hex, router }) => {
    plane.installation.permissions.issues = 'read';
    const thread = post();
    await router.waitFor(() => hex.requests.length === 1 && router.logged({ kind: 'labels', state: 'parked' })[0]);
    assert.deepEqual(labelNames(thread), []);
  }));

  scenario('a silent job is run again, then escalated', ...team(({ hex }) => (
    { hex: { ...options({ hex }).hex, respond_within: '1s', attempts: 2 } }
  ), async ({ post, hex, iron }) => {
    post();
    assert.match((await iron.hears('handoff.escalated')).reason, /did not respond/);
    assert.equal(hex.requests.length, 2);
  }));
});

scenarios('The conversation log', () => {
  scenario('has each message and change, redacted, across a rotation', ...team({ conversation_log: 'talk.jsonl' }, async (stage) => {
    const { folder, post, hex, stranger, router, settled } = stage;
    const path = join(folder, 'talk.jsonl');
    const lines = (file) => readFileSync(file, 'utf8').trimEnd().split('\n').map((line) => JSON.parse(line));
    const outline = (file) => lines(file).map((line) => `${line.thread} ${line.type} ${line.message_type ?? line.state}`);
    const thread = post({ text: `It is ${LEAKED_TOKEN}.`, note: LEAKED_TOKEN });
    await settled();
    renameSync(path, `${path}.1`);
    router.signal('SIGHUP');
    stranger.comment(thread, hex.offers[0].respond_with);
    hex.respond(hex.offers[0]);
    await settled();
    assert.deepEqual(outline(`${path}.1`), ['acme/plane#1 message handoff', 'acme/plane#1 state open']);
    assert.deepEqual(outline(path), ['acme/plane#1 message response', 'acme/plane#1 state resolved']);
    assert.match(lines(`${path}.1`)[0].body, /^It is \[REDACTED\]/);
    assert.ok(!readFileSync(`${path}.1`, 'utf8').includes(LEAKED_TOKEN));
    assert.equal(statSync(path).mode & 0o777, 0o600);
  }));
});
