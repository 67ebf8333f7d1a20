import assert from 'node:assert/strict';
import { bearer, exchange } from '../github/http.js';
import { scenario, scenarios } from '../support/scenario.js';

scenarios("The dashboard's files", () => {
  scenario('are served to anyone, with their types, and only when they have changed', async ({ router }) => {
    const get = (path, options) => exchange(router.adminOrigin + path, options);
    const links = [...(await get('/')).text.matchAll(/"(?:\.\/)?(assets\/[^"]+\.(css|js))"/g)];
    const types = { css: 'text/css', js: 'text/javascript' };
    assert.deepEqual(new Set(links.map(([, , kind]) => kind)), new Set(['css', 'js']));
    for (const [path, type] of [['/', 'text/html'], ...links.map(([, link, kind]) => [`/${link}`, types[kind]])]) {
      const { status, headers, text } = await get(path);
      assert.deepEqual([status, headers['content-type'], headers['cache-control']], [200, `${type}; charset=utf-8`, 'no-cache']);
      assert.ok(!text.includes('\0'));
      const head = await get(path, { method: 'HEAD' });
      assert.deepEqual([head.text, head.headers.etag, head.headers['content-length']], ['', headers.etag, `${Buffer.byteLength(text)}`]);
      assert.equal((await get(path, { headers: { 'if-none-match': `"other", W/${headers.etag}` } })).status, 304);
      assert.equal((await get(path, { headers: { 'if-none-match': '"other"' } })).status, 200);
    }
    for (const path of ['/assets/', '/assets/index.html', '/assets/files.am', '/assets/..%2Fadmin.token']) {
      assert.equal((await get(path)).status, 404, path);
    }
    assert.equal((await exchange(`${router.webhookOrigin}/`)).status, 404);
  });

  scenario('every answer restricts the browser, and no other site can use the API', async ({ router, adminToken }) => {
    const headers = { origin: 'https://elsewhere.example', 'access-control-request-method': 'POST' };
    const basic = `Basic ${Buffer.from(`admin:${adminToken}`).toString('base64')}`;
    for (const [method, path, status, more] of [
      ['GET', '/', 200], ['GET', '/healthz', 200], ['GET', '/metrics', 200], ['GET', '/missing', 404], ['POST', '/mcp', 403],
      ['GET', '/api/v1/status', 200, bearer(adminToken)],
      ['OPTIONS', '/api/v1/outbox/drop', 405],
      // What a browser adds by itself is worth nothing.
      ['POST', '/api/v1/outbox/drop', 401, { cookie: `token=${adminToken}`, authorization: basic }],
    ]) {
      const answer = await exchange(router.adminOrigin + path, { method, headers: { ...headers, ...more } });
      const policy = answer.headers['content-security-policy'];
      assert.deepEqual(
        [answer.status, answer.headers['x-content-type-options'], answer.headers['referrer-policy']],
        [status, 'nosniff', 'no-referrer'], path,
      );
      for (const name of ['default-src', 'base-uri', 'form-action', 'frame-ancestors', 'trusted-types']) {
        assert.ok(policy.includes(`${name} 'none'`), name);
      }
      assert.doesNotMatch(policy, /unsafe|\*/);
      assert.deepEqual(Object.keys(answer.headers).filter((name) => name.startsWith('access-control')), []);
    }
  });
});
