// A TCP proxy on loopback that makes a server seem a millisecond away. It runs in a thread of its own, so that the
// benchmark's work does not lengthen the delay.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

/** Resolves to {port, stop()}. */
export async function startDelayingProxy(serverPort) {
  const worker = new Worker(new URL(import.meta.url), { workerData: serverPort });
  const [port] = await once(worker, 'message');
  return { port, stop: () => worker.terminate() };
}

// No timer is shorter than a millisecond, so the whole delay falls on the way to the server. Each chunk has its own
// timer: statements that are sent together wait together, as on a network.
function relay(client) {
  const server = connect({ host: '127.0.0.1', port: workerData, noDelay: true });
  client.on('data', (chunk) => setTimeout(() => server.write(chunk), 1));
  client.on('close', () => setTimeout(() => server.end(), 1));
  server.pipe(client);
  client.on('error', () => server.destroy());
  server.on('error', () => client.destroy());
}

if (!isMainThread) {
  const proxy = createServer({ noDelay: true }, relay).listen(0, '127.0.0.1', () => parentPort.postMessage(proxy.address().port));
}
