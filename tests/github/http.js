// The little HTTP that the stand-in and the tests both need.
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

const GITHUB_PATIENCE = 10_000;

/** Starts the origin of a listener that has no port on 127.0.0.1, such as a Unix socket. */
export const NO_PORT = 'no-port:';

/** One request on a connection of its own. A `body` that is an array is sent as those chunks. */
export function exchange(url, { method = 'GET', headers = {}, body, timeout = GITHUB_PATIENCE } = {}) {
  return new Promise((resolve, reject) => {
    if (`${url}`.startsWith(NO_PORT)) throw new Error(`Cannot request ${url}: that listener has no TCP port on 127.0.0.1`);
    const outgoing = request(url, { method, headers, agent: false, timeout }, (response) => {
      text(response).then((answer) => resolve({
        status: response.statusCode,
        headers: response.headers,
        text: answer,
        get json() {
          return JSON.parse(answer);
        },
      }), reject);
    });
    outgoing.on('error', reject).on('timeout', () => outgoing.destroy(new Error(`${url} timed out`)));
    if (Array.isArray(body)) body.forEach((chunk) => outgoing.write(chunk));
    outgoing.end(Array.isArray(body) ? undefined : body);
  });
}

export const bearer = (token) => ({ authorization: `Bearer ${token}` });
