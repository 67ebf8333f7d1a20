import { once } from 'node:events';
import { createServer } from 'node:net';

/** For a program that must be told its port. Nothing holds the port meanwhile. */
export async function freePort(host = '127.0.0.1') {
  const server = createServer().listen(0, host);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
