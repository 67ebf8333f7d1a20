// Routers on a stage's configuration and store. Each keeps its webhook address across restarts, as a proxy needs.
import { readFileSync } from 'node:fs';
import { freeAddress, startNginx } from './proxy.js';
import { Router } from './router.js';

/** One more router, not yet started. It has the configuration as it is now. */
export async function newReplica({ configFile, write }) {
  const address = await freeAddress();
  // The webhook's listener is the first in a stage's file.
  const file = write(`${address}.conf`, readFileSync(configFile, 'utf8').replace('127.0.0.1:0', address));
  const router = new Router(file, () => (router.webhookOrigin = `http://${address}`));
  return Object.assign(router, { address });
}

/** Points the stage's hook at nginx, before these running replicas. The stand-in speaks no TLS. The caller stops it. */
export async function behindNginx({ hook }, replicas) {
  const plain = await freeAddress();
  const nginx = await startNginx({
    webhooks: replicas.map(({ address }) => address),
    admin: new URL(replicas[0].adminOrigin).host,
    changes: { server_name: `listen ${plain};\nserver_name` },
  });
  hook.url = `http://${plain}/webhook`;
  return nginx;
}
