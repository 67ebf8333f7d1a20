import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { it } from 'node:test';
import { bearer } from '../github/http.js';
import { stringify } from '../github/json.js';
import { webhookRequest } from '../github/webhooks.js';
import { assertHandedOff } from '../support/expect.js';
import { Helper, using } from '../support/helper.js';
import { tokenOf, withTokens } from '../support/mcp.js';
import { withheldFinding } from '../support/operator.js';
import { ENGINE } from '../support/postgres.js';
import { CLIENT, deployed, freeAddress, startCaddy, startNginx } from '../support/proxy.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';
import { Supervisor } from '../support/supervisor.js';
import { waitFor } from '../support/wait.js';

const delivery = (stage, fields) => (
  webhookRequest({ event: 'discussion', json: stringify(withheldFinding(stage, fields)), secret: stage.secret })
);

const upstreams = ({ router }) => ({ webhooks: [new URL(router.webhookOrigin).host], admin: new URL(router.adminOrigin).host });
const refusedClient = async ({ router }) => (await router.waitFor(() => router.logged({ event: 'delivery_refused' })[0])).client;

const LIST_TOOLS = {
  method: 'POST',
  headers: { authorization: `Bearer ${tokenOf('ironclaw')}`, 'content-type': 'application/json' },
  body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
};

async function assertHidden(proxy, { adminToken }, more = []) {
  const paths = ['/', '/healthz', '/readyz', '/metrics', '/api/v1/status', '/mcp/../api/v1/status', '/webhook/../healthz'];
  for (const path of [...paths, ...more]) {
    const { status, text } = await proxy.send(path, { headers: bearer(adminToken) });
    assert.equal(status, 404, path);
    assert.doesNotMatch(text, /reason|error/, `the router answered ${path}`);
  }
}

const PROXIES = [['nginx', startNginx, 'location ='], ['Caddy', startCaddy, 'handle']];

for (const [name, start, keyword] of PROXIES) {
  scenarios(`Behind ${name}`, () => {
    const trusting = { settings: { webhook: { trusted_proxies: ['127.0.0.1'] } } };
    scenario('only the webhook is exposed, and the client is known', trusting, async (stage) => {
      await using(await start(upstreams(stage)), async (proxy) => {
        assert.equal((await proxy.send('/webhook', delivery(stage))).status, 202);
        await stage.settled();
        assertHandedOff(stage.plane.discussions[0]);
        await assertHidden(proxy, stage, ['/mcp']);
        assert.equal((await proxy.send('/webhook', { headers: { 'x-forwarded-for': '192.0.2.1' } })).status, 405);
        assert.equal(await refusedClient(stage), CLIENT);
      });
    });

    scenario('a sub-path works, and /mcp can be added alone', withTokens(), async (stage) => {
      const changes = { '#mcp ': '', [`${keyword} /webhook`]: `${keyword} /hooks/github` };
      await using(await start({ ...upstreams(stage), changes }), async (proxy) => {
        assert.equal((await proxy.send('/hooks/github', delivery(stage, { text: 'Long. '.repeat(9000) }))).status, 202);
        assert.ok(JSON.parse((await proxy.send('/mcp', LIST_TOOLS)).text).result.tools.length > 0);
        assert.equal((await proxy.send('/mcp', { ...LIST_TOOLS, headers: {} })).status, 401);
        await assertHidden(proxy, stage, ['/webhook']);
      });
    });

    scenario('with held sockets, a restart refuses no delivery', UNSTARTED, async (stage) => {
      await using(await Supervisor.create(stage), async (supervisor) => {
        const { webhook, admin } = supervisor.addresses;
        await supervisor.startRouter();
        await using(await start({ webhooks: [webhook], admin }), async (proxy) => {
          const send = (wave) => [1, 2, 3, 4].map((n) => (
            proxy.send('/webhook', delivery(stage, { title: `Key ${wave} ${n}`, context: { finding_type: 'credential', file: wave + n } }))
          ));
          const before = await Promise.all(send('before'));
          const during = send('during');
          await Promise.race(during);
          await supervisor.stopRouter();
          const between = send('between');
          await supervisor.startRouter();
          for (const { status, text } of [...before, ...await Promise.all([...during, ...between])]) assert.equal(status, 202, text);
          await waitFor(() => stage.plane.discussions.every(({ comments }) => comments.length === 1));
        });
      });
    });
  });
}

// In one suite, so that the two waits run side by side. A proxy's patience does not depend on the engine.
const WAIT = ENGINE === 'sqlite' ? 50 : 1;
scenarios('A remote agent', () => {
  for (const [name, start] of PROXIES) {
    scenario(`waits ${WAIT} s for work behind ${name}, and reaches nothing else`, withTokens(), async (stage) => {
      await using(await start({ ...upstreams(stage), changes: { '#mcp ': '' } }), async (proxy) => {
        const [host] = (await freeAddress()).split(':');
        const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'handoff_next', arguments: { wait: WAIT } } };
        await using(new Helper('curl', [
          '--silent', '--show-error', '--fail', '--max-time', '120', '--cacert', proxy.certificate, '--oauth2-bearer', tokenOf('ironclaw'),
          '--resolve', `router.example.org:${proxy.port}:${host}`, '--json', JSON.stringify(call), `https://router.example.org:${proxy.port}/mcp`,
        ]), async (curl) => {
          const closed = once(curl.child, 'close');
          await assertHidden(proxy, stage, ['/api', '/dashboard', '/mcp/', '/mcp/..', '/mcp/%2e%2e/metrics', '/mcp%2f..%2fmetrics', '//metrics']);
          assert.deepEqual(await closed, [0, null], curl.output);
          assert.equal(JSON.parse(JSON.parse(curl.output).result.content[0].text).notice, null);
        });
      });
    });
  }
});

it('the manual shows the lines for /mcp that the proxies are tested with', () => {
  const manual = readFileSync(new URL('../../docs/deploy.md', import.meta.url), 'utf8');
  for (const path of ['nginx/rj-router.conf', 'caddy/Caddyfile']) {
    const lines = [...deployed(path).matchAll(/^\s*#mcp (.*\n)/gm)].map(([, line]) => line);
    assert.ok(lines.length > 0 && manual.includes(lines.join('')), path);
  }
});

scenarios("The client's address", () => {
  const cases = [
    ['no proxy is trusted by default', '127.0.0.1:0', undefined, '192.0.2.1', '127.0.0.1'],
    ['a peer just outside the range is not believed', '127.0.0.1:0', ['127.0.0.2/31', 'unix'], '192.0.2.1', '127.0.0.1'],
    ['it is the last untrusted one, over all lines', '127.0.0.1:0', ['127.0.0.0/31', '10.0.0.0/9'],
      ['192.0.2.1, 10.128.0.1:4711', '10.127.0.1'], '10.128.0.1'],
    ['what is no address ends the search', '127.0.0.1:0', ['127.0.0.1'], '192.0.2.1, unknown', '127.0.0.1'],
    ['IPv6', '[::1]:0', ['::1', 'fd00::/8'], '[2001:db8::1]:443, fd12::1', '2001:db8::1'],
    ['a trusted Unix socket', 'unix:webhook.sock', ['unix'], '192.0.2.1', '192.0.2.1'],
    ['an untrusted Unix socket', 'unix:webhook.sock', ['::/0'], '192.0.2.1', 'unix'],
  ];
  for (const [name, listen, proxies, forwarded, client] of cases) {
    scenario(name, { settings: { webhook: { listen, trusted_proxies: proxies } } }, async (stage) => {
      const [{ address }] = stage.router.logged({ event: 'listening', listener: 'webhook' });
      const socketPath = listen.startsWith('unix:') ? join(stage.folder, 'webhook.sock') : undefined;
      const statusOf = async ({ body, ...options }) => {
        const outgoing = request(`http://${socketPath ? 'localhost' : address}/webhook`, { socketPath, agent: false, ...options });
        return (await once(outgoing.end(body), 'response'))[0].resume().statusCode;
      };
      assert.equal(await statusOf(delivery(stage)), 202);
      assert.equal(await statusOf({ headers: { 'x-forwarded-for': forwarded } }), 405);
      assert.equal(await refusedClient(stage), client);
    });
  }

  const wrong = ['proxy.example', '10.0.0.0/33', '10.0.0.0/', '10.0.0.0/-1', '::/129'];
  scenario('what is no range is refused', { start: false, settings: { webhook: { trusted_proxies: wrong } } }, async ({ run }) => {
    const { status, stdout, stderr } = await run('check');
    assert.equal(status, 1);
    assert.equal((stdout + stderr).match(/an IP address, a range/g).length, wrong.length);
  });
});
