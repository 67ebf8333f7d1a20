// The receivers. Each is {name, accepts, spawn(stage, port, stdio)}, where `accepts` is the one status that
// counts, and takes deliveries at PATH. None calls GitHub: this is intake alone.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { spawnProgram } from '../support/program.js';

export const PATH = '/hooks/bench';

// A dry run journals, syncs and decides as any other, and only sends nothing.
function spawnRouter(stage, port, stdio) {
  const settings = {
    webhook: { listen: `127.0.0.1:${port}`, path: PATH }, store: { path: `${randomUUID()}.db` }, log: { level: 'info' },
  };
  stage.configure({ conf: 'agents.conf', settings });
  return spawnProgram(['serve', '-c', stage.configFile, '--dry-run'], { stdio });
}

const nodePeer = (file) => ({ secret, github }, port, stdio) => {
  const env = { NODE_ENV: 'production', PORT: port, WEBHOOK_SECRET: secret, PRIVATE_KEY: github.privateKey, API_URL: github.url };
  return spawn(process.execPath, [fileURLToPath(new URL(`peers/${file}`, import.meta.url))], { env, stdio });
};

function spawnWebhook({ secret, write }, port, stdio) {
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
export const probot = { name: 'Probot', accepts: 200, spawn: nodePeer('probot.js') };

export const contenders = [
  router,
  probot,
  { name: '@octokit/webhooks', accepts: 200, spawn: nodePeer('octokit.js') },
  { name: 'webhook', accepts: 202, spawn: spawnWebhook },
];
