// The receivers. Each is {name, accepts, spawn(stage, setup)}, where `accepts` is the one status that counts, and
// takes deliveries at PATH. `setup` is {port, stdio, sink, wholeJob} and, for the router, `settings`.
// One with `oneThread` needs two processes to use two cores fully.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { merge } from '../support/config.js';
import { AGENT_LOGIN } from '../support/posts.js';
import { spawnProgram } from '../support/program.js';

export const PATH = '/hooks/bench';

// For intake it runs as shipped: it decides everything, and pacing and the hourly limit hold the effects back.
function spawnRouter(stage, { port, stdio, sink, wholeJob, settings = {} }) {
  const push = { url: `${sink.url}/push`, secret_file: 'webhook.secret' };
  const usual = {
    webhook: { listen: `127.0.0.1:${port}`, path: PATH },
    github: { api_url: sink.url, pacing: !wholeJob, read_lag: undefined },
    outbox: { retry_min: undefined, retry_max: undefined },
    store: { path: `${randomUUID()}.db` },
    log: { level: 'info' },
    agents: ['ironclaw', 'hexstrike-ai', 'picoclaw', 'gateway-direct'].map((name) => ({ name, logins: [AGENT_LOGIN], push })),
    ...(wholeJob && { limits: { offers_per_hour: 'unlimited' } }),
  };
  stage.configure({ conf: settings.rules ? undefined : 'agents.conf', settings: merge(usual, settings) });
  const file = stage.write(`${port}.conf`, readFileSync(stage.configFile));
  return spawnProgram(['serve', '-c', file], { stdio });
}

const nodePeer = (file) => ({ secret, github }, { port, stdio, sink, wholeJob }) => {
  const env = {
    NODE_ENV: 'production', PORT: port, WEBHOOK_SECRET: secret, PRIVATE_KEY: github.privateKey, API_URL: sink.url,
    ...(wholeJob && { PUSH_URL: `${sink.url}/push` }),
  };
  return spawn(process.execPath, [fileURLToPath(new URL(`peers/${file}`, import.meta.url))], { env, stdio });
};

function spawnWebhook({ secret, write }, { port, stdio }) {
  const hook = {
    'id': 'bench',
    'execute-command': '/bin/true',
    'pass-arguments-to-command': [{ source: 'payload', name: 'discussion.body' }],
    'trigger-rule': { match: { type: 'payload-hmac-sha256', secret, parameter: { source: 'header', name: 'X-Hub-Signature-256' } } },
    'trigger-rule-mismatch-http-response-code': 401,
    'success-http-response-code': 202,
  };
  return spawn('webhook', ['-ip', '127.0.0.1', '-port', port, '-hooks', write('hooks.json', JSON.stringify([hook]))], { stdio });
}

export const router = { name: 'rj-router', accepts: 202, spawn: spawnRouter };
export const probot = { name: 'Probot', accepts: 200, oneThread: true, spawn: nodePeer('probot.js') };

export const contenders = [
  router,
  probot,
  { name: '@octokit/webhooks', accepts: 200, oneThread: true, spawn: nodePeer('octokit.js') },
  { name: 'webhook', accepts: 202, spawn: spawnWebhook },
];
