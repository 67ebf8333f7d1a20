// A loopback server through which a shell script, with curl, calls into the test that started it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** A request for `url`/A/B is answered with what `handle([A, B], body)` resolves to, or with 500 and its error. */
export async function startControl(handle) {
  const server = createServer(async (request, response) => {
    try {
      response.end(await handle(request.url.split('/').slice(2), await text(request)));
    } catch (error) {
      response.writeHead(500).end(error.stack);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => {
    server.close();
    server.closeAllConnections();
    return once(server, 'close');
  };
  return { url: `http://127.0.0.1:${server.address().port}/control`, stop };
}
