// The receivers. Each is {name, accepts, spawn(stage, setup)}, where `accepts` is the one status that counts, and
// takes deliveries at PATH. `setup` is {port, stdio, sink, wholeJob} and, for the router, `conf` and `settings`.
// `spawn` gives {child}, and for a router also `adminUrl` and `configFile`. One with `oneThread` needs two
// processes to use two cores fully.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { merge } from '../support/config.js';
import { freePort } from '../support/port.js';
import { AGENT_LOGIN } from '../support/posts.js';

export const PATH = '/hooks/bench';

// For intake it runs as shipped: it decides everything, and pacing and the hourly limit hold the effects back.
async function spawnRouter(program, stage, { port, stdio, sink, wholeJob, conf = 'agents.conf', settings = {} }) {
  const admin = `127.0.0.1:${await freePort()}`;
  const push = { url: `${sink.url}/push`, secret_file: 'webhook.secret' };
  const usual = {
    webhook: { listen: `127.0.0.1:${port}`, path: PATH },
    admin: { listen: admin },
    github: { api_url: sink.url, pacing: !wholeJob, read_lag: undefined },
    outbox: { retry_min: undefined, retry_max: undefined },
    store: { path: `${randomUUID()}.db` },
    log: { level: 'info' },
    agents: ['ironclaw', 'hexstrike-ai', 'picoclaw', 'gateway-direct'].map((name) => ({ name, logins: [AGENT_LOGIN], push })),
    ...(wholeJob && { limits: { offers_per_hour: 'unlimited' } }),
  };
  stage.configure({ conf: settings.rules ? undefined : conf, settings: merge(usual, settings) });
  const configFile = stage.write(`${port}.conf`, readFileSync(stage.configFile));
  const child = spawn(program, ['serve', '-c', configFile], { env: { ...process.env, no_proxy: '*' }, stdio });
  return { child, configFile, adminUrl: `http://${admin}` };
}

const nodePeer = (file) => ({ secret, github }, { port, stdio, sink, wholeJob, pushUrl = `${sink.url}/push` }) => {
  const env = {
    NODE_ENV: 'production', PORT: port, WEBHOOK_SECRET: secret, PRIVATE_KEY: github.privateKey, API_URL: sink.url,
    ...(wholeJob && { PUSH_URL: pushUrl }),
  };
  return { child: spawn(process.execPath, [fileURLToPath(new URL(`peers/${file}`, import.meta.url))], { env, stdio }) };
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
  return { child: spawn('webhook', ['-ip', '127.0.0.1', '-port', port, '-hooks', write('hooks.json', JSON.stringify([hook]))], { stdio }) };
}

export function routerAt(path, name = 'rj-router') {
  if (!path) throw new Error('RJ_ROUTER must be the path of the rj-router to run');
  const program = resolve(path);
  return { name, program, accepts: 202, spawn: (stage, setup) => spawnRouter(program, stage, setup) };
}

export const router = routerAt(process.env.RJ_ROUTER);
export const probot = { name: 'Probot', accepts: 200, oneThread: true, spawn: nodePeer('probot.js') };

export const octokit = { name: '@octokit/webhooks', accepts: 200, oneThread: true, spawn: nodePeer('octokit.js') };
export const peers = [probot, octokit, { name: 'webhook', accepts: 202, spawn: spawnWebhook }];

/** Under the name of an event that it does not take, the router only reads a delivery, verifies it and answers 200. */
export const unknown = (webhook) => ({ ...webhook, event: 'star' });
export const floor = { ...router, name: 'evhttp and HMAC alone' };
