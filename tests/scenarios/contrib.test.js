import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Webhook } from 'standardwebhooks';
import { exchange } from '../github/http.js';
import { newPushSecret } from '../support/agent.js';
import { Helper, runHelper, using } from '../support/helper.js';
import { readPage } from '../support/manual.js';
import { toolScenario } from '../support/mcp.js';
import { scenario, scenarios } from '../support/scenario.js';
import { team } from '../support/team.js';

const CONTRIB = fileURLToPath(new URL('../../contrib/', import.meta.url));
const AGENT = join(CONTRIB, 'agent.mjs');

const contrib = (name) => readFileSync(join(CONTRIB, name), 'utf8');

scenarios('The agent in contrib', () => {
  for (const [form, secret] of [['whsec_', newPushSecret()], ['plain', 'a plain secret of more than 32 letters']]) {
    scenario(`prints what is signed with a ${form} secret, and nothing else`, ...team({}, async ({ write, post, router, reconfigure }) => {
      const secretFile = write('contrib.secret', `${secret}\n`);
      await using(new Helper(process.execPath, [AGENT, secretFile, '0']), async (agent) => {
        const url = `http://${await agent.waitFor(() => /listening on (\S+)\n/.exec(agent.output)?.[1])}/`;
        const own = new Webhook(secret, form === 'plain' ? { format: 'raw' } : undefined);
        const push = async (signer, { time = new Date(), signed = '{}', body = signed } = {}) => (await exchange(url, {
          method: 'POST',
          body,
          headers: { 'webhook-id': 'msg_1', 'webhook-timestamp': Math.floor(time / 1000), 'webhook-signature': signer.sign('msg_1', time, signed) },
        })).status;
        assert.equal(await push(new Webhook(newPushSecret())), 401);
        assert.equal(await push(own, { time: new Date(Date.now() - 3_600_000) }), 401);
        assert.equal(await push(own, { body: '[]' }), 401);
        assert.equal(await push(own, { signed: 'no JSON' }), 400);

        reconfigure({ hex: { push: { url, secret_file: secretFile } } });
        await router.restart();
        post({ title: 'A key' });
        const { type, data } = JSON.parse(await agent.waitFor(() => /^listening.*\n(.*)\n/.exec(agent.output)?.[1]));
        assert.deepEqual([type, data.title], ['handoff.offered', 'A key']);
      });
    }));
  }

  it('does not start without a secret', async () => {
    await assert.rejects(runHelper(process.execPath, [AGENT]), { code: 2, stderr: /^Usage/ });
    await assert.rejects(runHelper(process.execPath, [AGENT, 'serve', './work']), { code: 2, stderr: /^Usage/ });
    await assert.rejects(runHelper(process.execPath, [AGENT, '/dev/null', '0']), { stderr: /holds no secret/ });
  });
});

scenarios('The settings in contrib', () => {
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
