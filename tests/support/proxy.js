// The real nginx and Caddy on the files of deploy/, with TLS, on loopback, each in a folder of its own.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Helper, runHelper } from './helper.js';
import { freePort } from './port.js';
import { PATIENCE } from './wait.js';

const NAME = 'router.example.org';
/** Not 127.0.0.1, where another test could take the port between its choice and its use. */
const HOST = '127.0.0.2';
/** Where the requests through a proxy come from. */
export const CLIENT = '127.0.0.3';

/** The text of deploy/PATH, with each key of `changes` replaced by its value. */
export function deployed(path, changes = {}) {
  return Object.entries(changes).reduce((content, [from, to]) => {
    assert.ok(content.includes(from), `deploy/${path} has no ${from}`);
    return content.replaceAll(from, to);
  }, readFileSync(new URL(`../../deploy/${path}`, import.meta.url), 'utf8'));
}

/** HOST:PORT for a listener that has to be known before it starts. */
export const freeAddress = async () => `${HOST}:${await freePort(HOST)}`;

class Proxy {
  folder = mkdtempSync(join(tmpdir(), 'rj-proxy-'));
  certificate = join(this.folder, 'fullchain.pem');
  key = join(this.folder, 'privkey.pem');

  /** `launch(proxy)` gives the Helper. */
  static async start(launch) {
    const proxy = new Proxy();
    // Started by root, nginx's workers are another user.
    chmodSync(proxy.folder, 0o755);
    await runHelper('openssl', [
      'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj', `/CN=${NAME}`,
      '-addext', `subjectAltName=DNS:${NAME}`, '-out', proxy.certificate, '-keyout', proxy.key,
    ]);
    proxy.port = await freePort(HOST);
    proxy.helper = launch(proxy);
    await proxy.helper.waitFor(() => proxy.send('/').catch(() => false)).catch(async (error) => {
      await proxy.stop();
      throw error;
    });
    return proxy;
  }

  write(name, content) {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  /** One request over TLS. Resolves to {status, text}. */
  async send(path, { method, headers, body } = {}) {
    const outgoing = request({
      host: HOST, port: this.port, localAddress: CLIENT, servername: NAME, ca: readFileSync(this.certificate),
      path, method, headers: { host: NAME, ...headers }, agent: false, signal: AbortSignal.timeout(PATIENCE),
    });
    const [response] = await once(outgoing.end(body), 'response');
    return { status: response.statusCode, text: await text(response) };
  }

  async stop() {
    await this.helper.stop();
    rmSync(this.folder, { recursive: true });
  }
}

/** `webhooks` and `admin` are the routers' addresses, as HOST:PORT. `changes` are as for deployed(). */
export const startNginx = ({ webhooks, admin, changes }) => Proxy.start((proxy) => {
  const site = deployed('nginx/rj-router.conf', {
    'listen 443': `listen ${HOST}:${proxy.port}`,
    'listen [::]:443': `listen unix:${proxy.folder}/second.sock`,
    '/etc/ssl/rj-router': proxy.folder,
    'server 127.0.0.1:8080 max_fails=0;': webhooks.map((address) => `server ${address} max_fails=0;`).join('\n'),
    'server 127.0.0.1:8081': `server ${admin}`,
    ...changes,
  });
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  const main = `daemon off; pid nginx.pid; error_log stderr; events {}\nhttp { access_log off; ${folders.join(' ')}\n${site}}`;
  return new Helper('nginx', ['-p', proxy.folder, '-e', 'stderr', '-c', proxy.write('nginx.conf', main)]);
});

export const startCaddy = ({ webhooks, admin, changes }) => Proxy.start((proxy) => {
  const site = deployed('caddy/Caddyfile', {
    [`${NAME} {`]: `${NAME}:${proxy.port} {\nbind ${HOST}\ntls ${proxy.certificate} ${proxy.key}`,
    '127.0.0.1:8080 ': `${webhooks.join(' ')} `,
    '127.0.0.1:8081\n': `${admin}\n`,
    ...changes,
  });
  const file = proxy.write('Caddyfile', `{\nadmin off\nauto_https off\n}\n${site}`);
  const env = { HOME: proxy.folder, XDG_CONFIG_HOME: proxy.folder, XDG_DATA_HOME: proxy.folder };
  return new Helper('caddy', ['run', '--adapter', 'caddyfile', '--config', file], { env });
});
