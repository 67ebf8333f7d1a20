import assert from 'node:assert/strict';
import { exchange } from '../github/http.js';
import { stringify } from '../github/json.js';
import { sign, webhookRequest } from '../github/webhooks.js';
import { assertHandedOff, assertRefused, assertRoutes, assertUntouched } from '../support/expect.js';
import { withheldFinding } from '../support/operator.js';
import { scenario, scenarios } from '../support/scenario.js';

async function assertTaken({ router, plane, settled }, response) {
  assert.equal(response.status, 202, response.text);
  await router.decision({ outcome: 'routed' });
  await settled();
  assertHandedOff(plane.discussions[0]);
}

scenarios('Signatures', () => {
  scenario('a missing and a wrong signature are told apart, and leave no trace', async (stage) => {
    const payload = withheldFinding(stage);
    const guid = 'one-delivery';
    const missing = await stage.deliver({ payload, guid, secret: null });
    const wrong = await stage.deliver({ payload, guid, secret: 'another secret' });
    assertRefused(missing, 401);
    assertRefused(wrong, 401);
    assert.notEqual(missing.json.reason, wrong.json.reason);
    await stage.settled();
    assertUntouched(stage.plane.discussions[0]);
    await assertTaken(stage, await stage.deliver({ payload, guid }));
  });

  scenario('no near miss passes', async (stage) => {
    const request = webhookRequest({ event: 'discussion', json: stringify(withheldFinding(stage)), secret: stage.secret });
    const right = request.headers['X-Hub-Signature-256'];
    const misses = ['', 'sha256=', right.slice(0, -1), `${right}0`, right.slice('sha256='.length),
      sign(stage.secret, request.body, 'sha1'), sign('', request.body), sign(stage.secret, `${request.body} `)];
    for (const miss of misses) {
      request.headers['X-Hub-Signature-256'] = miss;
      assertRefused(await exchange(stage.hook.url, request), 401);
    }
    delete request.headers['X-Hub-Signature-256'];
    assertRefused(await exchange(stage.hook.url, request), 401);
  });

  scenario('the signature is checked before anything is parsed', async ({ deliver }) => {
    for (const event of ['discussion', 'ping', 'push']) assertRefused(await deliver({ event, json: '{', secret: 'wrong' }), 401);
  });

  scenario('the raw bytes are what is signed', async (stage) => {
    const payload = withheldFinding(stage, { text: 'Émoji 🔑, an escape \u001b and a / slash.' });
    const json = ` ${JSON.stringify(payload, null, '\t').replaceAll('/', '\\/')}\r\n`;
    await assertTaken(stage, await stage.deliver({ json }));
  });

  scenario('a chunked body verifies', async (stage) => {
    const request = webhookRequest({ event: 'discussion', json: stringify(withheldFinding(stage)), secret: stage.secret });
    await assertTaken(stage, await exchange(stage.hook.url, { ...request, body: request.body.match(/[^]{1,999}/g) }));
  });

  scenario('a form-encoded body verifies', { hook: { form: true } }, assertRoutes);

  for (const [name, end] of [['nothing', ''], ['CRLF', '\r\n']]) {
    scenario(`a secret file may end in ${name}`, { files: { 'webhook.secret': `a long enough secret${end}` }, hook: { secret: 'a long enough secret' } }, assertRoutes);
  }

  scenario('either of two secrets verifies', {
    settings: { webhook: { secret_file: ['webhook.secret', 'next.secret'] } }, files: { 'next.secret': 'the secret to come\n' },
  }, async (stage) => {
    await assertRoutes(stage);
    stage.hook.secret = 'the secret to come';
    await assertRoutes(stage);
  });

  scenario('the secret may come from the environment', {
    start: false, settings: { webhook: { secret_file: undefined, secret_env: 'HOOK_SECRET' } },
  }, async (stage) => {
    await stage.router.start({ env: { HOOK_SECRET: stage.secret } });
    await assertRoutes(stage);
  });

  for (const [name, options] of [
    ['no secret', { settings: { webhook: { secret_file: undefined } } }],
    ['an empty secret', { files: { 'webhook.secret': '\n' } }],
  ]) {
    scenario(`it does not start with ${name}, even for a dry run`, { start: false, ...options }, async ({ run }) => {
      for (const { status, stderr } of [await run('serve'), await run('serve', '--dry-run')]) {
        assert.equal(status, 1);
        assert.match(stderr, /secret/);
      }
    });
  }
});

scenarios('The webhook listener', () => {
  scenario('a ping and an event of another kind get 200', async ({ github, hook, deliver }) => {
    assert.equal((await github.webhooks.ping(hook)).status, 200);
    assert.equal((await deliver({ event: 'ping', payload: {} })).status, 200);
    assert.equal((await deliver({ event: 'push', payload: { ref: 'refs/heads/main' } })).status, 200);
  });

  scenario('the same body is one event, under any delivery id', async (stage) => {
    const payload = withheldFinding(stage);
    const responses = await Promise.all(['a', 'a', 'b', 'c'].map((guid) => stage.deliver({ payload, guid })));
    responses.sort((a, b) => b.status - a.status);
    assert.deepEqual(responses.map(({ status }) => status), [202, 200, 200, 200]);
    await assertTaken(stage, responses[0]);
  });

  scenario('an echo is one event, though it first came before the router knew its login', { start: false }, async (stage) => {
    const { agent, github, plane, router, withheld } = stage;
    let thread;
    withheld(() => (thread = agent.createDiscussion(plane, { title: 'A title', body: 'A text' })));
    const payload = withheld(() => github.as(github.auth.app.login).label(thread, 'state:open'));
    const outage = github.faults.inject('error-before', { times: Infinity });
    await router.start();
    assert.equal((await stage.deliver({ payload })).status, 202);
    outage.remove();
    await assertRoutes(stage);
    assert.equal((await stage.deliver({ payload })).status, 200);
  });

  scenario('one post through two hooks is handed off once', async (stage) => {
    stage.github.webhooks.add({ ...stage.hook, style: 'repository' });
    await assertRoutes(stage);
  });

  scenario('an unreadable delivery gets 400, and disturbs nothing', async (stage) => {
    const payload = withheldFinding(stage);
    const whole = stringify(payload);
    for (const json of ['', '{', '[]', 'null', '{}', whole.slice(0, -1), `${whole}]`, '['.repeat(100_000)]) {
      assertRefused(await stage.deliver({ json }), 400);
    }
    assertRefused(await stage.deliver({ payload: { ...payload, repository: undefined } }), 400, /repository/);
    assertRefused(await stage.deliver({ payload, event: 'discussion_comment' }), 400, /comment/);
    await assertTaken(stage, await stage.deliver({ payload }));
  });

  scenario('another content type gets 415', async ({ hook, secret }) => {
    const request = webhookRequest({ event: 'discussion', json: '{}', secret });
    request.headers['Content-Type'] = 'text/xml';
    assertRefused(await exchange(hook.url, request), 415);
  });

  scenario('a body over the limit gets 413', { settings: { webhook: { max_body: 65536 } } }, async (stage) => {
    assertRefused(await stage.deliver({ payload: { padding: 'x'.repeat(70_000) } }), 413);
    await assertRoutes(stage);
  });

  scenario('the path may be a sub-path, with a slash or a query after it', { settings: { webhook: { path: '/bots/rj' } } }, async (stage) => {
    for (const end of ['', '/', '?source=github']) {
      stage.hook.url = `${stage.router.webhookOrigin}/bots/rj${end}`;
      await assertRoutes(stage);
    }
  });

  scenario('a delivery to the wrong path is logged with the right one', async ({ deliver, router }) => {
    assertRefused(await deliver({ url: `${router.webhookOrigin}/hooks`, payload: {} }), 404);
    await router.waitFor(() => router.lines.some((line) => line.includes('/hooks') && line.includes('/webhook')));
  });

  scenario('both listeners answer health checks', async ({ router }) => {
    for (const origin of [router.webhookOrigin, router.adminOrigin]) {
      for (const path of ['/healthz', '/readyz']) assert.equal((await exchange(origin + path)).status, 200, origin + path);
    }
  });
});
