import { once } from 'node:events';
import { createServer } from 'node:net';

const given = new Set();

/** For a program that must be told its port. Nothing holds the port meanwhile, so none is given twice. */
export async function freePort(host = '127.0.0.1') {
  const server = createServer().listen(0, host);
  await once(server, 'listening');
  const { port } = server.address();
  const free = given.has(port) ? await freePort(host) : port;
  given.add(free);
  await once(server.close(), 'close');
  return free;
}
