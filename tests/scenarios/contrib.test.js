import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import yaml from 'js-yaml';
import { Webhook } from 'standardwebhooks';
import { exchange } from '../github/http.js';
import { newPushSecret } from '../support/agent.js';
import { runHelper } from '../support/helper.js';
import { readPage } from '../support/manual.js';
import { toolScenario } from '../support/mcp.js';
import { blockOf } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf, team } from '../support/team.js';

const CONTRIB = fileURLToPath(new URL('../../contrib/', import.meta.url));
const AGENT = join(CONTRIB, 'agent.mjs');
const LOGIN = 'hex-account';
// Its output leaves a code fence open, which must not hide the block after it.
const WORK = 'console.log("Checked:", JSON.parse(fs.readFileSync(0)).data.title, process.env.GITHUB_TOKEN, "\\n```")';

const contrib = (name) => readFileSync(join(CONTRIB, name), 'utf8');
const node = (script) => [process.execPath, '-e', script];

function startAgent({ github }, mode, command, env) {
  return spawn(process.execPath, [AGENT, mode, ...command], {
    env: { GITHUB_TOKEN: github.auth.personalToken(LOGIN), GITHUB_GRAPHQL_URL: `${github.url}/graphql`, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
}

/** Runs `body({url, secret, lines})` while hexstrike-ai is the agent in contrib, serving `command`. */
async function serving(stage, command, body) {
  const { folder, write, router, reconfigure } = stage;
  const secret = newPushSecret();
  const secretFile = write('contrib.secret', `${secret}\n`);
  const child = startAgent(stage, 'serve', command, { PORT: '0', PUSH_SECRET_FILE: secretFile, SPOOL: join(folder, 'spool') });
  const closed = once(child, 'close');
  try {
    const lines = [];
    createInterface({ input: child.stdout }).on('line', (line) => lines.push(line));
    const url = `http://${(await router.waitFor(() => lines[0])).split(' ').at(-1)}/`;
    reconfigure({ hex: { logins: [LOGIN], push: { url, secret_file: secretFile } } });
    await router.restart();
    await body({ url, secret, lines });
  } finally {
    child.kill();
    await closed;
  }
}

scenarios('The agent in contrib', () => {
  scenario('verifies a push, answers it, and takes it only once', ...team({}, async (stage) => {
    const { post, iron, settled } = stage;
    await serving(stage, node(WORK), async ({ url, secret, lines }) => {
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
    });
  }));

  scenario('works once on a handoff that is offered twice, and not on one that is cancelled', ...team({}, async (stage) => {
    const { folder, write, post, iron, maintainer, router, run, settled } = stage;
    const [gate, runs] = [join(folder, 'gate'), write('runs', '')];
    const command = node(`fs.appendFileSync('${runs}', JSON.parse(fs.readFileSync(0)).data.title);
      const timer = setInterval(() => fs.existsSync('${gate}') && clearInterval(timer), 10); setTimeout(process.exit, 30000).unref()`);
    await serving(stage, command, async ({ lines }) => {
      const threads = [];
      for (const title of ['A', 'B', 'C', 'D']) {
        threads.push(post({ title }));
        await router.waitFor(() => stateOf(threads.at(-1)) === 'acknowledged');
      }
      const { handoff_id: second } = blockOf(threads[1].comments.find(blockOf));
      assert.equal((await run('handoffs', 'offer', second, '--url', router.adminOrigin)).status, 0);
      maintainer.close(threads[2]);
      await router.waitFor(() => lines.length === 7);
      write('gate', '');
      await iron.hears('handoff.responded', 3);
      await settled();
      assert.equal(readFileSync(runs, 'utf8'), 'ABD');
    });
  }));

  scenario('reports a command that cannot be run', ...team({}, (stage) => serving(stage, ['./missing'], async () => {
    stage.post();
    assert.equal((await stage.iron.hears('handoff.responded')).outcome, 'failed');
  })));

  scenario('answers a dispatch, and reports a command that fails', ...team({
    hex: { logins: [LOGIN], push: undefined, dispatch: 'acme/plane' },
  }, async (stage) => {
    const { plane, write, post, iron, router } = stage;
    post();
    for (const [index, script] of ['process.exit(1)', WORK].entries()) {
      const { payload } = await router.waitFor(() => plane.dispatches[index]);
      const env = { GITHUB_EVENT_PATH: write('event.json', JSON.stringify({ client_payload: payload })) };
      assert.deepEqual(await once(startAgent(stage, 'dispatch', node(script), env), 'exit'), [0, null]);
    }
    await iron.hears('handoff.responded', 2);
    assert.deepEqual(iron.told('handoff.responded').map(({ outcome }) => outcome), ['failed', 'done']);
  }));
});

scenarios('The settings in contrib', () => {
  scenario('the workflow fits the dispatch that an offer makes', ...team({
    hex: { push: undefined, dispatch: 'acme/plane' },
  }, async ({ plane, post, router }) => {
    const { on, permissions, concurrency, jobs } = yaml.load(contrib('agent-workflow.yml'));
    post();
    const { type, payload } = await router.waitFor(() => plane.dispatches[0]);
    assert.deepEqual(on, { repository_dispatch: { types: [type] } });
    const [, path] = /\$\{\{ github\.event\.client_payload\.(\S+) \}\}/.exec(concurrency);
    assert.equal(path.split('.').reduce((value, key) => value[key], payload), payload.data.handoff_id ?? assert.fail('no handoff_id'));
    assert.deepEqual(permissions, { contents: 'read', discussions: 'write' });
    const steps = jobs.answer.steps.filter(({ run }) => run);
    assert.deepEqual(steps.map(({ run, env }) => [run, Object.keys(env)]), [
      ['node .github/agent/agent.mjs dispatch .github/agent/work', ['GITHUB_TOKEN']],
    ]);
  }));

  it('each MCP client is given the default address, and a token from outside its file', async () => {
    const generated = readPage('configuration.md');
    const url = `http://${/^\| `listen` \|[^|]*\| `(\S+)` \|.*agents' tools/m.exec(generated)[1]}/mcp`;
    const server = (token, more) => ({ 'rj-router': { url, headers: { Authorization: `Bearer \${${token}}` }, ...more } });
    const json = (name) => JSON.parse(contrib(`mcp/${name}.json`));
    assert.deepEqual(readdirSync(join(CONTRIB, 'mcp')).sort(), ['claude-code.json', 'codex.toml', 'cursor.json', 'vscode.json']);
    assert.deepEqual(json('claude-code'), { mcpServers: server('RJ_ROUTER_TOKEN', { type: 'http' }) });
    assert.deepEqual(json('cursor'), { mcpServers: server('env:RJ_ROUTER_TOKEN') });
    const { inputs: [input], servers } = json('vscode');
    assert.deepEqual([input.password, servers], [true, server(`input:${input.id}`, { type: 'http' })]);
    const toJson = 'import json, sys, tomllib; print(json.dumps(tomllib.loads(sys.argv[1])))';
    const codex = JSON.parse((await runHelper('python3', ['-c', toJson, contrib('mcp/codex.toml')])).stdout);
    assert.deepEqual(codex, { mcp_servers: { 'rj-router': { url, bearer_token_env_var: 'RJ_ROUTER_TOKEN', default_tools_approval_mode: 'approve' } } });
  });

  toolScenario('the prompt has a thread read in pages, by arguments that the tool takes', async ({ connect }) => {
    const [step] = /^3\. Read the thread[^]*?^4\./m.exec(contrib('agent-prompt.md'));
    const { tools } = await (await connect('ironclaw')).client.listTools();
    const { properties } = tools.find(({ name }) => name === 'thread_get').inputSchema;
    for (const name of ['last', 'before']) assert.ok(step.includes(`\`${name}\``) && properties[name], name);
  });
});
