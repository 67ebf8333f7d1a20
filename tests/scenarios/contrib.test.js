import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Webhook } from 'standardwebhooks';
import { exchange } from '../github/http.js';
import { newPushSecret } from '../support/agent.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf, team } from '../support/team.js';

const AGENT = fileURLToPath(new URL('../../contrib/agent.mjs', import.meta.url));
const LOGIN = 'hex-account';
// Its output leaves a code fence open, which must not hide the block after it.
const WORK = 'console.log("Checked:", JSON.parse(fs.readFileSync(0)).data.title, process.env.GITHUB_TOKEN, "\\n```")';

function startAgent({ github }, mode, script, env) {
  return spawn(process.execPath, [AGENT, mode, process.execPath, '-e', script], {
    env: { GITHUB_TOKEN: github.auth.personalToken(LOGIN), GITHUB_GRAPHQL_URL: `${github.url}/graphql`, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
}

scenarios('The agent in contrib', () => {
  scenario('verifies a push, answers it, and takes it only once', ...team({}, async (stage) => {
    const { folder, write, post, iron, router, reconfigure, settled } = stage;
    const secret = newPushSecret();
    const secretFile = write('contrib.secret', `${secret}\n`);
    const child = startAgent(stage, 'serve', WORK, { PORT: '0', PUSH_SECRET_FILE: secretFile, SPOOL: join(folder, 'spool') });
    const closed = once(child, 'close');
    try {
      const lines = [];
      createInterface({ input: child.stdout }).on('line', (line) => lines.push(line));
      const url = `http://${(await router.waitFor(() => lines[0])).split(' ').at(-1)}/`;
      reconfigure({ hex: { logins: [LOGIN], push: { url, secret_file: secretFile } } });
      await router.restart();
      const thread = post({ title: 'A key' });
      assert.match((await iron.hears('handoff.responded')).body, /^> Checked: A key undefined/);
      await settled();
      assert.deepEqual([stateOf(thread), thread.comments.length], ['resolved', 3]);

      const push = async (key, id, time = new Date()) => (await exchange(url, {
        method: 'POST',
        body: '{}',
        headers: {
          'webhook-id': id, 'webhook-timestamp': Math.floor(time / 1000), 'webhook-signature': new Webhook(key).sign(id, time, '{}'),
        },
      })).status;
      assert.equal(await push(secret, lines[1].split(' ')[1]), 200);
      assert.equal(await push(newPushSecret(), 'msg_forged'), 401);
      assert.equal(await push(secret, 'msg_stale', new Date(Date.now() - 3_600_000)), 401);
    } finally {
      child.kill();
      await closed;
    }
  }));

  scenario('answers a dispatch, and reports a command that fails', ...team({
    hex: { logins: [LOGIN], push: undefined, dispatch: 'acme/plane' },
  }, async (stage) => {
    const { plane, write, post, iron, router } = stage;
    post();
    for (const [index, script] of ['process.exit(1)', WORK].entries()) {
      const { payload } = await router.waitFor(() => plane.dispatches[index]);
      const env = { GITHUB_EVENT_PATH: write('event.json', JSON.stringify({ client_payload: payload })) };
      assert.deepEqual(await once(startAgent(stage, 'dispatch', script, env), 'exit'), [0, null]);
    }
    await iron.hears('handoff.responded', 2);
    assert.deepEqual(iron.told('handoff.responded').map(({ outcome }) => outcome), ['failed', 'done']);
  }));
});
